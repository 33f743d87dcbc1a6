import { AsyncResource } from 'node:async_hooks';
import { DescribeBlock, finishRun, HOOK_TIMEOUT } from './describe-block';
import { leaveTest } from './isolation/call-context';
import type { DescribeScenarios } from './types';

export type { DescribeOptions, ScenarioTest } from './types';

// The little of mocha that we use, so that the package needs neither mocha nor its types.
type Done = (error?: unknown) => void;

interface Test {
  readonly title: string;
  readonly parent: Suite;
  fn: (this: Context, done: Done) => unknown;
  timeout(limit: number): void;
}

interface Context {
  readonly currentTest: Test;
  timeout(limit: number): void;
  skip(): void;
}

type Hook = (title: string, run: (this: Context) => unknown) => void;

interface Suite extends Record<'beforeAll' | 'beforeEach' | 'afterEach' | 'afterAll', Hook> {
  readonly parent?: Suite;
  readonly suites: Suite[];
  readonly tests: Test[];
}

type It = (title: string, run: (this: Context) => unknown) => Test;

interface Globals {
  describe(title: string, body: (this: Suite) => void): void;
  readonly it: It & Record<'only' | 'skip', It>;
}

const finishing = new WeakSet<Suite>();

function hook(work: (context: Context) => Promise<void>): (this: Context) => Promise<void> {
  return function () {
    leaveTest();
    this.timeout(HOOK_TIMEOUT);
    return work(this);
  };
}

function ownOrdinary(block: DescribeBlock, test: Test): void {
  const { fn } = test;
  if (typeof fn !== 'function' || block.owns(test.title)) return;
  test.fn =
    fn.length === 0
      ? function (done) {
          return block.runOrdinary(() => fn.call(this, done));
        }
      : function (done) {
          const outside = AsyncResource.bind(done);
          block.runOrdinary(() => void fn.call(this, outside)).catch(done);
        };
  // On a retry mocha looks at this again, to see whether the test takes a callback.
  Object.defineProperty(test.fn, 'length', { value: fn.length });
}

function arrange(block: DescribeBlock, suite: Suite): void {
  for (const test of suite.tests) ownOrdinary(block, test);
  suite.beforeAll('order by group', () => void suite.tests.sort((a, b) => block.compare(a.title, b.title)));
  for (const inner of suite.suites) arrange(block, inner);
}

/** Added while tests run, so that it comes after every root hook of the user's. */
function finishWith(suite: Suite): void {
  if (suite.parent) return finishWith(suite.parent);
  if (!finishing.has(suite)) suite.afterAll('close the database', hook(finishRun));
  finishing.add(suite);
}

/** A `describe` block whose tests each get their case's state, and leave no trace in it. */
export const describeScenarios: DescribeScenarios = (dataSource, define, options = {}) => {
  const mocha = globalThis as unknown as Globals;
  const block = new DescribeBlock(dataSource, options, {
    notePlace: 'stack',
    claim: process.env.MOCHA_WORKER_ID === undefined ? 'either' : 'copy',
    add({ title, variant, timeout, run }) {
      const test = (variant === 'run' ? mocha.it : mocha.it[variant])(title, async function () {
        if (!(await run(this))) this.skip();
      });
      if (timeout !== undefined) test.timeout(timeout);
    },
  });
  mocha.describe(block.title, function () {
    this.beforeEach(
      'load the state',
      hook(({ currentTest }) => block.beforeEach(currentTest.title)),
    );
    this.afterAll(
      'leave the state',
      hook(() => block.afterAll()),
    );
    define(block.test);
    arrange(block, this);
    this.beforeAll(
      'open the database',
      hook(() => {
        finishWith(this);
        return block.beforeAll();
      }),
    );
    this.afterEach(
      'end the test',
      hook(() => block.afterEach()),
    );
  });
};
