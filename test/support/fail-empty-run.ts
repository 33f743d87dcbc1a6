import type { Runner } from 'mocha';

let runner: Runner;

export function mochaGlobalSetup(this: Runner) {
  runner = this;
}

/** Stands in for mocha's `fail-zero`, which in parallel mode fails each file that has no test to run. */
export function mochaGlobalTeardown() {
  if (runner.stats?.tests === 0 && runner.failures === 0) throw new Error('This run has no tests.');
}
