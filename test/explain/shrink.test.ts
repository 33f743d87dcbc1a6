import { expect } from 'chai';
import fc from 'fast-check';
import { shrink } from '../../src/explain/unsat-core';

const upTo = (count: number) => Array.from({ length: count }, (_, at) => at);

function testFor(cores: number[][], hard?: number) {
  return (items: readonly number[]) => {
    if (cores.some((core) => core.every((item) => items.includes(item))))
      return Promise.resolve('conflict' as const);
    return Promise.resolve(
      hard === undefined || items.includes(hard) ? ('possible' as const) : ('unknown' as const),
    );
  };
}

describe('shrink', () => {
  it('ends at a conflict from which nothing can be taken', async () => {
    const problems = fc
      .integer({ min: 1, max: 300 })
      .chain((size) =>
        fc.tuple(
          fc.constant(size),
          fc.array(fc.subarray(upTo(size), { minLength: 1 }), { minLength: 1, maxLength: 4 }),
        ),
      );
    const property = fc.asyncProperty(problems, async ([size, cores]) => {
      const test = testFor(cores);
      const { items, doubtful } = await shrink(upTo(size), test);
      expect(doubtful).to.deep.equal([]);
      expect(cores).to.deep.include(items);
      for (const item of items)
        expect(await test(items.filter((each) => each !== item))).to.equal('possible');
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('prefers the conflict among the first items', async () => {
    expect((await shrink(upTo(10), testFor([[8], [1, 2]]))).items).to.deep.equal([1, 2]);
  });

  it('keeps an item that it cannot decide, and says so', async () => {
    expect(await shrink(upTo(40), testFor([[3, 30]], 30))).to.deep.equal({ items: [3, 30], doubtful: [30] });
  });
});
