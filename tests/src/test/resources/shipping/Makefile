# As written for Open MPI: it says nothing of Tutti or of any jar.
run: build/Sum.class
	mpirun -n 3 java -cp build Sum make

build/Sum.class: Sum.java
	mkdir -p build
	mpijavac -Xlint:all -Werror -classpath build -d build $<
