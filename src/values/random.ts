import type { Randomizer } from '@faker-js/faker';

const GOLDEN_RATIO = 0x9e3779b9;

function scramble(input: number): number {
  const first = Math.imul(input ^ (input >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

/** A 32-bit number that stands for the text. */
export function hash(text: string): number {
  let result = GOLDEN_RATIO;
  for (let at = 0; at < text.length; at++) result = scramble(result + text.charCodeAt(at));
  return result;
}

/** Random numbers that cost nothing to seed, so that each cell can start its own. */
export class Random implements Randomizer {
  private stream = 0;
  private position = 0;

  /** What follows depends only on these two numbers. */
  start(stream: number, index: number): void {
    this.stream = scramble(stream + index);
    this.position = scramble(index ^ scramble(stream));
  }

  seed(seed: number | number[]): void {
    this.start(hash(String(seed)), 0);
  }

  /** From 0 up to, but not including, 1. */
  next(): number {
    this.position = (this.position + GOLDEN_RATIO) >>> 0;
    return scramble(scramble(this.position) ^ this.stream) / 2 ** 32;
  }

  below(count: number): number {
    return Math.floor(this.next() * count);
  }

  /** `length` characters of an ASCII alphabet. */
  characters(alphabet: string, length: number): string {
    const codes: number[] = [];
    while (codes.length < length) codes.push(alphabet.charCodeAt(this.below(alphabet.length)));
    return Buffer.from(codes).toString('latin1');
  }
}
