import type { DataSource, EntityManager } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import type { Case, Model, Search } from '../model/case';
import type { PlacedCase, PlainInputs } from '../model/plan';
import type { Problem } from '../model/problem';
import type { Entities, EntityOptions } from './entities';

export interface SuiteSource extends EntityOptions {
  /** Connected. */
  readonly dataSource: DataSource;
  readonly scenarios: readonly ScenarioClass[];
  readonly modelFiles: readonly string[];
}

/**
 * Runs a search as the application would: the user's own find options or QueryBuilder, through
 * TypeORM. `inputs` are the case's, captured ones included; relative times are read against the clock.
 */
export type Probe = (manager: EntityManager, inputs: PlainInputs) => Promise<{ count: number; sql: string }>;

/** What a test is given. The public `Given` is this, typed for one case. */
export interface Loaded {
  readonly input: object;
  readonly rows: object;
  readonly outcome: unknown;
}

/** Everything that a project's entities, scenario classes and model files say. */
export interface Suite {
  readonly model: Model;
  readonly entities: Entities;
  readonly dataSource: DataSource;
  readonly warnings: readonly Problem[];
  /** By the searches in `model.cases`. Those of model files have none. */
  readonly probes: ReadonlyMap<Search, Probe>;
  /** The case of a `@Case` method, or the paths of a `@Flow`. Throws `InputError` for an unknown name. */
  casesOf(scenario: ScenarioClass, method: string): readonly Case[];
  /** The inputs as the application takes them. Pass a case of `atTime(group)`. */
  inputOf(placed: PlacedCase): object;
  /** Also loads the rows that the case returned. Its state must be in place. */
  load(manager: EntityManager, placed: PlacedCase): Promise<Loaded>;
}
