// Puts back the numbers that count upwards in a part of the game's code. counting.rs has the format.
/* global newDecoder */
/* exported newPartDecoder */

/** It is used as the decoder of lzma.js is. */
const newPartDecoder = () => {
  const TABLE = 24;
  const lzma = newDecoder();
  let runs = [{ at: 0, end: 0, next: 0 }];
  let [part, copied, given] = [new Uint8Array(), 0, 0];

  /** Gives the bytes that have become final. @param {Uint8Array} decoded The newest piece of what LZMA gives. */
  const unfold = (decoded) => {
    const end = decoded.byteOffset + decoded.length - TABLE;
    if (end <= 0) return new Uint8Array();
    const folded = new Uint8Array(decoded.buffer, TABLE);
    if (!part.length) {
      const table = new DataView(decoded.buffer);
      const [first, second] = [0, 12].map((run) => [0, 4, 8].map((field) => table.getUint32(run + field, true)));
      runs = [first, second].map(([at, end, next]) => ({ at, end, next }));
      part = new Uint8Array(folded.length);
    }
    part.set(folded.subarray(copied, end), copied);
    copied = end;
    for (const run of runs) {
      for (; run.at + 3 <= Math.min(run.end, end); run.at++) {
        if (folded[run.at] !== 128 || folded[run.at + 1] !== 128 || folded[run.at + 2] !== 0) continue;
        part.set([run.next | 128, (run.next >> 7) | 128, run.next >> 14], run.at);
        run.next++;
      }
    }
    // The last two bytes may start a mark.
    return part.subarray(given, (given = Math.max(end - 2, given)));
  };

  return {
    push: (/** @type {Uint8Array} */ bytes) => unfold(lzma.push(bytes)),
    finish: () => (unfold(lzma.finish()), part),
  };
};
