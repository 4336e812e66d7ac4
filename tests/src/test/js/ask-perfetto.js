// Usage: node ask-perfetto.js FOLDER TRACE QUERY
// Loads a trace into the WebAssembly build of Perfetto's trace processor that lies in FOLDER, and
// prints the text that the SQL query selects, one a line. It stands in for a browser's worker.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const [folder, trace, sql] = process.argv.slice(2);

// Numbers from Perfetto's trace_processor.proto.
const APPEND = 1, FINALIZE = 2, QUERY = 3;
const RPC = {sequence: 1, request: 2, data: 101, query: 103, appended: 201, result: 203};
const STREAM_MESSAGE = 1, SQL = 1, ERROR = 2, BATCH = 3, STRINGS = 5;

const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);
const number = (field, n) => Buffer.from([...varint(field * 8), ...varint(n)]);
const bytes = (field, data) =>
  Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(data.length)]), data]);

/** Returns the length-delimited values at a path of field numbers. */
function find(message, field, ...rest) {
  const found = [];
  let at = 0;
  const next = () => (message[at] < 128 ? message[at++] : message[at++] - 128 + 128 * next());
  while (at < message.length) {
    const key = next();
    const value = next();
    if (key % 8 === 2) {
      const part = message.subarray(at, (at += value));
      if (key >> 3 === field) found.push(...(rest.length ? find(part, ...rest) : [part]));
    }
  }
  return found;
}

globalThis.self = {location: {href: ''}};
globalThis.importScripts = () => {};
globalThis.XMLHttpRequest = class {
  open(method, name) {
    this.response = new Uint8Array(fs.readFileSync(path.join(folder, name))).buffer;
  }
  send() {}
};
vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'));

let replies = [];
let sequence = 0;
const port = {postMessage: (data) => replies.push(data)};
self.onmessage({data: port});

function call(request, ...fields) {
  const rpc = [number(RPC.sequence, sequence++), number(RPC.request, request), ...fields];
  replies = [];
  port.onmessage({data: bytes(STREAM_MESSAGE, Buffer.concat(rpc))});
  const reply = Buffer.concat(replies);
  for (const answer of [RPC.appended, RPC.result]) {
    const error = find(reply, STREAM_MESSAGE, answer, ERROR).join('');
    if (error) throw new Error(error);
  }
  return reply;
}

// The engine is ready once nothing else is left to run.
process.once('beforeExit', () => {
  const data = fs.readFileSync(trace);
  const piece = 1 << 24;
  for (let at = 0; at < data.length; at += piece) {
    call(APPEND, bytes(RPC.data, data.subarray(at, at + piece)));
  }
  call(FINALIZE);
  const reply = call(QUERY, bytes(RPC.query, bytes(SQL, Buffer.from(sql))));
  const cells = find(reply, STREAM_MESSAGE, RPC.result, BATCH, STRINGS).join('');
  process.stdout.write(cells.replaceAll('\0', '\n'));
});
