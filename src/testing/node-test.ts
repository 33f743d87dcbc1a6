import { AsyncResource } from 'node:async_hooks';
import { after, afterEach, before, beforeEach, describe, it } from 'node:test';
import { DescribeBlock, finishRun } from './describe-block';
import type { DescribeScenarios } from './types';

export type { DescribeOptions, ScenarioTest } from './types';

/** A `describe` block whose tests each get their case's state, and leave no trace in it. */
export const describeScenarios: DescribeScenarios = (dataSource, define, options = {}) => {
  // Tests run in the order in which they are added, so ours are held back until all are known.
  let held: { readonly title: string; readonly add: () => void }[] | undefined = [];
  const block = new DescribeBlock(dataSource, options, {
    notePlace: 'message',
    claim: 'either',
    add({ title, variant, timeout, run }) {
      const add = AsyncResource.bind(() => {
        void it(title, { timeout, ...(variant !== 'run' && { [variant]: true }) }, async (context) => {
          if (!(await run())) context.skip();
        });
      });
      if (held) held.push({ title, add });
      else add();
    },
  });
  void describe(block.title, { concurrency: 1 }, () => {
    beforeEach((context) => block.beforeEach(context.name));
    after(() => block.afterAll());
    define(block.test);
    for (const { add } of held?.sort((left, right) => block.compare(left.title, right.title)) ?? []) add();
    held = undefined;
    before(() => block.beforeAll());
    afterEach(() => block.afterEach());
  });
  after(finishRun);
};
