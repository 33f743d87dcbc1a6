import Module from 'node:module';
import { INLINE_METHOD, inlineScenario, type ScenarioClass } from '../../decorators/scenario';
import type { Loaded } from '../read/suite';
import { override } from '../typeorm/override';

type Hook = () => unknown;

/** A test in a `describeScenarios` block. */
export interface FoundTest {
  readonly scenario: ScenarioClass;
  readonly method: string;
  /** Runs the hooks that come before the test, and then its body. */
  readonly run: (given: Loaded) => Promise<void>;
}

/** Accepts any use. It stands for a runner's `expect` and mocks, since only the code that a test reaches matters here. */
function anything(): unknown {
  const proxy: unknown = new Proxy(() => undefined, {
    get: (_, key) => (key === 'then' ? undefined : proxy),
    apply: () => proxy,
  });
  return proxy;
}

/** Loads a test file with no test runner, and gives the tests that it registers. */
export function collectTests(load: () => void): FoundTest[] {
  const tests: FoundTest[] = [];
  let hooks: Hook[] = [];
  const block = (define: () => void): void => {
    const outer = hooks;
    hooks = [...outer];
    define();
    hooks = outer;
  };
  const test = (subject: ScenarioClass | string, second: unknown, body: (given: Loaded) => unknown): void => {
    const before = hooks;
    const run = async (given: Loaded): Promise<void> => {
      for (const hook of before) await hook.call(anything());
      await body(given);
    };
    if (typeof subject !== 'string') tests.push({ scenario: subject, method: String(second), run });
    else tests.push({ scenario: inlineScenario(subject, second as Hook, {}), method: INLINE_METHOD, run });
  };
  const describeScenarios = (_: unknown, define: (register: unknown) => void): void =>
    block(() => define(Object.assign(test, { only: test, skip: anything() })));
  const hook = (...args: unknown[]): void =>
    void hooks.push(args.find((arg) => typeof arg === 'function') as Hook);
  const runner = {
    describe: (_: unknown, define: () => void) => block(() => define.call(anything())),
    ...Object.fromEntries(['before', 'beforeAll', 'beforeEach'].map((name) => [name, hook])),
    ...Object.fromEntries(
      ['it', 'test', 'after', 'afterAll', 'afterEach', 'expect', 'jest', 'vi', 'mock'].map((name) => [
        name,
        anything(),
      ]),
    ),
  };
  const loadModule = Reflect.get(Module, '_load') as (request: string, ...rest: unknown[]) => unknown;
  const restore = override(Module, {
    _load(request: string, ...rest: unknown[]): unknown {
      if (/^typeorm-scenarios\/(mocha|jest|vitest|node-test)$/.test(request)) return { describeScenarios };
      return /^(vitest|@jest\/globals|node:test|mocha)$/.test(request)
        ? runner
        : loadModule.call(Module, request, ...rest);
    },
  });
  // The bodies need these too, when they run later.
  Object.assign(globalThis, runner);
  try {
    load();
  } finally {
    restore();
  }
  return tests;
}
