import { afterAll, afterEach, beforeAll, beforeEach, describe, it, type RunnerTask } from 'vitest';
import { getFn, setFn } from 'vitest/suite';
import { Block, HOOK_TIMEOUT } from './block.js';
import { finishRun } from './run.js';
import type { DescribeScenarios } from './types.js';

export type { DescribeOptions, ScenarioTest } from './types.js';

function arrange(block: Block, task: RunnerTask): void {
  if (task.type === 'suite') {
    task.tasks.sort((left, right) => block.compare(left.name, right.name));
    for (const child of task.tasks) arrange(block, child);
    return;
  }
  const run = getFn(task);
  if (run && !block.isOurs(task.name)) setFn(task, async () => await block.runOrdinary(run));
}

/** A `describe` block whose tests each get their case's state, and leave no trace in it. */
export const describeScenarios: DescribeScenarios = (dataSource, define, options = {}) => {
  const block = new Block(dataSource, options, {
    notePlace: 'message',
    claim: 'either',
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
  describe(block.title, { concurrent: false, sequential: true }, () => {
    // Vitest runs `after` hooks in reverse, so this one comes last and the other first.
    beforeEach(({ task }) => block.beforeEach(task.name), HOOK_TIMEOUT);
    afterEach(() => block.afterEach(), HOOK_TIMEOUT);
    define(block.test);
    beforeAll((suite) => {
      arrange(block, suite);
      return block.beforeAll();
    }, HOOK_TIMEOUT);
    afterAll(() => block.afterAll(), HOOK_TIMEOUT);
  });
  afterAll(finishRun, HOOK_TIMEOUT);
};
