import type { DataSource } from 'typeorm';
import type { Path } from '../../decorators/path';
import type { CaseName, Given, GivenInline, ScenarioClass } from '../../decorators/scenario';

/** A data source, initialized or not, a promise of one, or a function that returns one that a hook has built. */
export type DataSourceProvider = DataSource | Promise<DataSource> | (() => DataSource | Promise<DataSource>);

export interface DescribeOptions {
  /** The title of the `describe` block. Default: `scenarios`. */
  readonly title?: string;
  /** `commit` is for an application in another process. Default: `rollback`. */
  readonly mode?: 'rollback' | 'commit';
  /** In `commit` mode, also deletes rows that we did not write, as `seed --reset` does. Default: false. */
  readonly reset?: boolean;
  /** The config file. Default: `typeorm-scenarios.config.*` in the working folder. */
  readonly config?: string;
}

export interface TestOptions {
  /** Follows the case's name in the title of the test. */
  readonly title?: string;
  /** In milliseconds. Default: the runner's. */
  readonly timeout?: number;
}

interface Register {
  /** Adds a test for a `@Case`, or one for each path of a `@Flow`. */
  <Instance extends object, Name extends CaseName<Instance>>(
    scenario: ScenarioClass<Instance>,
    name: Name,
    body: (given: Given<Instance, Name>) => unknown,
    options?: TestOptions,
  ): void;
  /** Adds a test with a case of its own, which its title names. If the case branches, each path is a test. */
  <Result>(
    title: string,
    describe: (path: Path) => Result,
    body: (given: GivenInline<Result>) => unknown,
    options?: Pick<TestOptions, 'timeout'>,
  ): void;
}

export interface ScenarioTest extends Register {
  readonly only: Register;
  readonly skip: Register;
}

/** A `describe` block whose tests each get their case's state, and leave no trace in it. */
export type DescribeScenarios = (
  dataSource: DataSourceProvider,
  define: (test: ScenarioTest) => void,
  options?: DescribeOptions,
) => void;
