import { afterAll, afterEach, beforeAll, beforeEach, describe, it, vi, type RunnerTask } from 'vitest';
import { DescribeBlock, finishRun, HOOK_TIMEOUT } from './describe-block.js';
import type { DescribeScenarios } from './types.js';

export type { DescribeOptions, ScenarioTest } from './types.js';

function order(block: DescribeBlock, task: RunnerTask): void {
  if (task.type !== 'suite') return;
  task.tasks.sort((left, right) => block.compare(left.name, right.name));
  for (const child of task.tasks) order(block, child);
}

/** A `describe` block whose tests each get their case's state, and leave no trace in it. */
export const describeScenarios: DescribeScenarios = (dataSource, define, options = {}) => {
  const block = new DescribeBlock(dataSource, options, {
    notePlace: 'message',
    claim: 'either',
    importer: (file) => vi.importActual(file),
    add({ title, variant, timeout, run }) {
      (variant === 'run' ? it : it[variant])(
        title,
        { ...(timeout !== undefined && { timeout }) },
        async ({ skip }) => {
          if (!(await run())) skip();
        },
      );
    },
  });
  describe(block.title, { concurrent: false }, () => {
    // Vitest runs `after` hooks in reverse, so this one comes last and the other first.
    beforeEach(({ task }) => block.beforeEach(task.name), HOOK_TIMEOUT);
    afterEach(() => block.afterEach(), HOOK_TIMEOUT);
    define(block.test);
    beforeAll(function () {
      // The suite comes first before Vitest 4.1. Later it comes second, and a first parameter must be destructured.
      order(block, (arguments[1] ?? arguments[0]) as RunnerTask);
      return block.beforeAll();
    }, HOOK_TIMEOUT);
    afterAll(() => block.afterAll(), HOOK_TIMEOUT);
  });
  afterAll(finishRun, HOOK_TIMEOUT);
};
