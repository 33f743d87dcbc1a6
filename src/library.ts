import type { DataSource } from 'typeorm';
import type { ScenarioClass } from '../decorators/scenario';
import type { AccessMode } from './database/connect';
import type { Plan, Unsolved } from './model/plan';
import { InputError, type Problem } from './model/problem';
import type { Config } from './project/config-schema';
import type { Result } from './project/result';
import type { Suite } from './read/suite';

/** What to solve, and the config's options for it. Neither a config file nor a plan file is read. */
export interface SolveOptions extends Omit<Config, 'dataSource' | 'scenarios' | 'plan' | 'envPath'> {
  readonly scenarios?: readonly ScenarioClass[];
  /** Paths of `.json` model files whose SQL names the data source's tables. */
  readonly modelFiles?: readonly string[];
}

export interface SeedOptions extends SolveOptions {
  /** Proves and commits only this case's group. Default: proves every group and commits the first. */
  readonly case?: string;
  /** Also deletes rows that this package did not write. Default: false. */
  readonly reset?: boolean;
}

export interface Solved extends Result {
  /** What could not be modelled, such as a check. The database has the last word on it. */
  readonly warnings: readonly Problem[];
}

export interface Seeded {
  /** The cases that run on the committed state, each with an instance of its input class. */
  readonly cases: readonly { readonly name: string; readonly input: object }[];
  readonly unsolved: readonly Unsolved[];
  readonly warnings: readonly Problem[];
}

// Applications import this package for its decorators, so everything else loads on first use.
async function withPlan<Answer>(
  dataSource: DataSource,
  access: AccessMode,
  { scenarios = [], modelFiles = [], ...rest }: SolveOptions,
  answer: (suite: Suite, plan: Plan) => Answer | Promise<Answer>,
): Promise<Answer> {
  const { checkConfig } = require('./project/config-schema') as typeof import('./project/config-schema');
  const { connect } = require('./database/connect') as typeof import('./database/connect');
  const { readSuite } = require('./read/suite') as typeof import('./read/suite');
  const solver = require('./solve/solve') as typeof import('./solve/solve');
  const { columns, keep, extend, timeLimit, strategy, seed, locale, boundary, ownRows, jobs } =
    checkConfig(rest);
  const connection = await connect(dataSource, access);
  try {
    const suite = await readSuite({ dataSource, scenarios, modelFiles, columns, keep, extend });
    const settings = {
      strategy,
      seed,
      locale,
      boundary,
      ownRows,
      jobs,
      timeLimit: timeLimit && timeLimit * 1000,
    };
    const warnings = [...connection.warnings, ...suite.warnings];
    return await answer({ ...suite, warnings }, await solver.solve(suite.model, settings));
  } finally {
    await connection.close();
  }
}

/** Finds states and inputs for the cases. It changes no database, and leaves the data source as it was. */
export function solve(dataSource: DataSource, options: SolveOptions): Promise<Solved> {
  const { resultOf } = require('./project/result') as typeof import('./project/result');
  return withPlan(dataSource, 'read', options, ({ model, warnings }, plan) => ({
    ...resultOf(plan, model),
    warnings,
  }));
}

/** Solves, proves the states on the database, and commits one. Throws if that state does not exist. */
export function seed(
  dataSource: DataSource,
  { case: name, reset, ...options }: SeedOptions,
): Promise<Seeded> {
  const { chooseGroup } = require('./project/choose') as typeof import('./project/choose');
  const { seedDatabase, seedingWarnings } = require('./database/seed') as typeof import('./database/seed');
  return withPlan(dataSource, 'write', options, async (suite, plan) => {
    const group = chooseGroup(plan, suite.model, { case: name });
    const missing = plan.unsolved.find((each) => each.name === name);
    if (missing) throw new InputError([{ cause: `${JSON.stringify(name)} has no state: ${missing.detail}` }]);
    const only = name !== undefined;
    const seeded = await seedDatabase(suite, plan, { group, only, reset, listeners: options.listeners });
    const cases = seeded.cases.map((each) => ({ name: each.name, input: suite.inputOf(each) }));
    return {
      cases,
      unsolved: plan.unsolved,
      warnings: [...suite.warnings, ...(await seedingWarnings(suite))],
    };
  });
}
