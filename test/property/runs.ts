import fc, { type Arbitrary } from 'fast-check';
import type { ModelJson } from './models';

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
    { ...runs(count), endOnFailure: !process.env.PROPERTY_SHRINK },
  );
}
