// Decodes a part of the game's code while it arrives. No browser has a built-in decoder that compresses as well.
/* exported newDecoder */

/** The part is a CRC-32 of the rest, and then a .lzma file with lc = 8 and lp = pb = 0. */
const newDecoder = () => {
  const HEADER = 17;
  // One symbol takes fewer bytes than this.
  const MARGIN = 32;
  // Where each set of probabilities starts. One for lengths has two choices, and trees of 8, 8 and 256.
  const [MATCH, REPEAT, FIRST, SECOND, THIRD, LONG, SLOT, NEAR, ALIGN] = [0, 12, 24, 36, 48, 60, 72, 328, 456];
  const [LENGTH, REPEAT_LENGTH, LITERAL] = [472, 746, 1020];
  const odds = new Uint16Array(LITERAL + 256 * 0x300).fill(1024);
  const CRC = Int32Array.from({ length: 256 }, (_, value) => {
    for (let round = 0; round < 8; round++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
    return value;
  });
  // The range and the code. In variables, numbers this large would be allocated at each step.
  const coder = new Uint32Array([0xffffffff, 0]);
  let [input, read] = [new Uint8Array(), 0];
  let [output, written] = [new Uint8Array(), 0];
  let [state, distance, second, third, fourth] = [0, 1, 1, 1, 1];
  let [sum, expectedSum, received] = [-1, 0, 0];

  const refill = () => {
    if (coder[0] >= 1 << 24) return;
    coder[0] <<= 8;
    coder[1] = (coder[1] << 8) | input[read++];
  };
  const bit = (/** @type {number} */ at) => {
    const chance = odds[at];
    const bound = Math.imul(coder[0] >>> 11, chance) >>> 0;
    const isOne = coder[1] >= bound;
    if (isOne) {
      coder[0] -= bound;
      coder[1] -= bound;
      odds[at] = chance - (chance >> 5);
    } else {
      coder[0] = bound;
      odds[at] = chance + ((2048 - chance) >> 5);
    }
    refill();
    return isOne ? 1 : 0;
  };
  /** @type {(start: number, bits: number) => number} */
  const tree = (start, bits) => {
    let node = 1;
    while (node < 1 << bits) node = (node << 1) | bit(start + node);
    return node - (1 << bits);
  };
  /** @type {(start: number, bits: number) => number} */
  const reverseTree = (start, bits) => {
    let value = 0;
    for (let place = 0, node = 1; place < bits; place++) {
      node = (node << 1) | bit(start + node);
      value |= (node & 1) << place;
    }
    return value;
  };
  const length = (/** @type {number} */ start) => {
    if (!bit(start)) return 2 + tree(start + 2, 3);
    return bit(start + 1) ? 18 + tree(start + 18, 8) : 10 + tree(start + 10, 3);
  };
  const newDistance = (/** @type {number} */ count) => {
    const slot = tree(SLOT + 64 * Math.min(count - 2, 3), 6);
    if (slot < 4) return slot + 1;
    const bits = (slot >> 1) - 1;
    const base = (2 | (slot & 1)) << bits;
    if (slot < 14) return base + reverseTree(NEAR + base - slot, bits) + 1;
    let middle = 0;
    for (let left = bits - 4; left > 0; left--) {
      coder[0] >>>= 1;
      const isOne = coder[1] >= coder[0];
      if (isOne) coder[1] -= coder[0];
      middle = (middle << 1) | (isOne ? 1 : 0);
      refill();
    }
    return base + (middle << 4) + reverseTree(ALIGN, 4) + 1;
  };
  const literal = () => {
    const start = LITERAL + 0x300 * (written ? output[written - 1] : 0);
    let node = 1;
    // After a match, the byte that would have gone on with it is a guide for as long as the bits agree.
    for (let guide = state < 7 ? 0 : output[written - distance], agrees = state >= 7; agrees && node < 256; guide <<= 1) {
      const expected = (guide >> 7) & 1;
      node = (node << 1) | bit(start + ((1 + expected) << 8) + node);
      agrees = (node & 1) === expected;
    }
    while (node < 256) node = (node << 1) | bit(start + node);
    output[written++] = node;
    state = state < 4 ? 0 : state - (state < 10 ? 3 : 6);
  };
  /** Sets `distance`, and gives how many bytes to copy from there. */
  const match = () => {
    const last = distance;
    if (!bit(REPEAT + state)) {
      const count = length(LENGTH);
      distance = newDistance(count);
      fourth = third;
      third = second;
      second = last;
      state = state < 7 ? 7 : 10;
      return count;
    }
    if (bit(FIRST + state)) {
      distance = second;
      if (bit(SECOND + state)) {
        distance = third;
        if (bit(THIRD + state)) {
          distance = fourth;
          fourth = third;
        }
        third = second;
      }
      second = last;
    } else if (!bit(LONG + state)) {
      state = state < 7 ? 9 : 11;
      return 1;
    }
    state = state < 7 ? 8 : 11;
    return length(REPEAT_LENGTH);
  };
  const start = () => {
    const header = new DataView(input.buffer);
    const size = header.getUint32(9, true);
    if (input[4] !== 8 || !size || size > 1 << 30) throw new Error("it is corrupt");
    [expectedSum, output, coder[1], read] = [header.getInt32(0, true), new Uint8Array(size), header.getUint32(HEADER + 1), HEADER + 5];
  };
  const decodeUpTo = (/** @type {number} */ end) => {
    while (written < output.length && read <= end) {
      if (!bit(MATCH + state)) literal();
      else for (let count = match(); count > 0; count--, written++) output[written] = output[written - distance];
    }
  };

  return {
    /** Takes the next bytes, and gives those that they complete. @param {Uint8Array} bytes */
    push(bytes) {
      for (let at = Math.max(4 - received, 0); at < bytes.length; at++) sum = CRC[(sum ^ bytes[at]) & 255] ^ (sum >>> 8);
      received += bytes.length;
      const rest = input.subarray(read);
      [input, read] = [new Uint8Array(rest.length + bytes.length), 0];
      input.set(rest);
      input.set(bytes, rest.length);
      if (!output.length && input.length >= HEADER + 5) start();
      const before = written;
      decodeUpTo(input.length - MARGIN);
      return output.subarray(before, written);
    },
    /** Checks the whole, and gives it. */
    finish() {
      if (!output.length || ~sum !== expectedSum) throw new Error("it is corrupt or cut short");
      decodeUpTo(input.length);
      return output;
    },
  };
};
