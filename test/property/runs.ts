import { createHash } from 'node:crypto';
import fc, { type Arbitrary } from 'fast-check';
import type { Model } from '../../src/model/case';
import { drafts, type Family } from './drafts';
import type { ModelJson } from './models';
import { plant, readPlanted, type Planted } from './plant';

/**
 * PROPERTY_RUNS multiplies the number of runs, and PROPERTY_SEED picks other ones. A failure prints its seed.
 */
export function runs(count: number) {
  return {
    seed: Number(process.env.PROPERTY_SEED ?? 1),
    // Few runs are made, so none is spent on the smallest values.
    unbiased: true,
    numRuns: Math.ceil(count * Number(process.env.PROPERTY_RUNS ?? 1)),
  };
}

/** The time limit of a property test, which grows with its runs. */
export const TIMEOUT = 300_000 * Math.max(1, Number(process.env.PROPERTY_RUNS ?? 1));

/** A failure prints its model file. Every run starts the solver, so shrinking is left to PROPERTY_SHRINK=1. */
export async function assertOnModels(
  models: Arbitrary<ModelJson>,
  count: number,
  check: (json: ModelJson) => Promise<void>,
) {
  const printable = models.map((json) => ({ json, [fc.toStringMethod]: () => JSON.stringify(json) }));
  await fc.assert(
    fc.asyncProperty(printable, ({ json }) => check(json)),
    { ...runs(count), includeErrorInReport: true, endOnFailure: !process.env.PROPERTY_SHRINK },
  );
}

/** A failure prints the model with its solution, which `readPlanted` reads. */
export async function assertOnPlanted(
  family: Family,
  count: number,
  check: (model: Model, planted: Planted) => Promise<void>,
) {
  const settings = runs(count);
  // With one seed, all families would draw the same tables and steps.
  const seed = createHash('sha1')
    .update(JSON.stringify([family, settings.seed]))
    .digest()
    .readInt32BE();
  const printable = drafts(family).map((draft) => {
    const drawn = {
      draft,
      shown: draft as object,
      [fc.toStringMethod]: (): string => JSON.stringify(drawn.shown),
    };
    return drawn;
  });
  await fc.assert(
    fc.asyncProperty(printable, async (drawn) => {
      const planted = await plant(drawn.draft);
      drawn.shown = planted;
      fc.pre(planted.cases.length > 0);
      await check(await readPlanted(planted), planted);
    }),
    { ...settings, seed, includeErrorInReport: true, endOnFailure: !process.env.PROPERTY_SHRINK },
  );
}
