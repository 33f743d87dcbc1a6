import type { Runner } from 'mocha';

/** Stands in for mocha's `fail-zero`, which in parallel mode fails each file that has no test to run. */
export function mochaGlobalTeardown(this: Runner) {
  if (this.stats?.tests === 0 && this.failures === 0) throw new Error('This run has no tests.');
}
