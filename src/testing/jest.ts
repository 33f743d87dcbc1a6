import { DescribeBlock, finishRun, HOOK_TIMEOUT } from './describe-block';
import type { DescribeScenarios } from './types';

export type { DescribeOptions, ScenarioTest } from './types';

// The little of Jest that we use, so that the package needs neither Jest nor its types.
type Hook = (run: () => unknown, timeout?: number) => void;
type It = (title: string, run: () => unknown, timeout?: number) => void;

interface Globals extends Record<'beforeAll' | 'beforeEach' | 'afterEach' | 'afterAll', Hook> {
  describe(title: string, body: () => void): void;
  readonly it: It & Record<'only' | 'skip', It>;
  readonly expect: { getState(): { readonly currentTestName?: string } };
}

type Done = (error?: unknown) => void;

interface Node {
  readonly name: string;
  readonly children?: Node[];
  fn?: (done: Done) => unknown;
}

/** Jest has no public way to reorder tests. Without this one they still pass, with more loads. */
function currentDescribe(): Node | undefined {
  const key = Object.getOwnPropertySymbols(globalThis).find(
    (each) => each.description === 'JEST_STATE_SYMBOL',
  );
  return key && (Reflect.get(globalThis, key) as { currentDescribeBlock?: Node }).currentDescribeBlock;
}

function arrange(block: DescribeBlock, node: Node): void {
  const { fn, children } = node;
  for (const child of children ?? []) arrange(block, child);
  if (!fn || block.owns(node.name)) return;
  node.fn = function (this: unknown, done) {
    const running = block.runOrdinary(() => fn.call(this, done));
    return fn.length === 0 ? running : void running.catch(done);
  };
  // Jest passes a callback only to a test that declares one.
  Object.defineProperty(node.fn, 'length', { value: fn.length });
}

function order(block: DescribeBlock, { children = [] }: Node): void {
  children.sort((left, right) => block.compare(left.name, right.name));
  for (const child of children) order(block, child);
}

/** A `describe` block whose tests each get their case's state, and leave no trace in it. */
export const describeScenarios: DescribeScenarios = (dataSource, define, options = {}) => {
  const jest = globalThis as unknown as Globals;
  const block = new DescribeBlock(dataSource, options, {
    notePlace: 'message',
    claim: 'either',
    hasFullNames: true,
    add({ title, variant, timeout, run }) {
      (variant === 'run' ? jest.it : jest.it[variant])(title, () => run().then(() => undefined), timeout);
    },
  });
  jest.describe(block.title, () => {
    const node = currentDescribe();
    jest.beforeEach(() => block.beforeEach(jest.expect.getState().currentTestName ?? ''), HOOK_TIMEOUT);
    jest.afterAll(() => block.afterAll(), HOOK_TIMEOUT);
    define(block.test);
    if (node) arrange(block, node);
    jest.beforeAll(() => {
      if (node) order(block, node);
      return block.beforeAll();
    }, HOOK_TIMEOUT);
    jest.afterEach(() => block.afterEach(), HOOK_TIMEOUT);
  });
  jest.afterAll(finishRun, HOOK_TIMEOUT);
};
