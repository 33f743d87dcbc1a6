import { Allowance } from '../minizinc/budget';
import { Pool, type PoolOptions } from '../minizinc/run/pool';
import { Solver } from '../minizinc/solver';
import type { ProblemContext } from '../minizinc/state-problem';
import type { Model } from '../model/case';
import { DAY, HOUR, type Field, type Value } from '../model/domain';
import { floorTo } from '../model/plain';
import { createValues, type Values } from '../values/values';
import { ClockBound } from './clock-bound';
import { solvedColumns } from './columns';
import { GoalFactory, type Goal } from './goals';
import { PlannerContext } from './planner-context';
import type { Setting } from '../model/reading';

export interface SessionOptions extends PoolOptions {
  /** For filled-in values. Default: 0. */
  readonly seed?: number;
  /** For filled-in values. Default: `en`. */
  readonly locale?: string;
  /** In milliseconds. Default: the real clock. */
  readonly now?: bigint;
  /** False leaves every case to MiniZinc. Default: true. */
  readonly construct?: boolean;
  /** False spends none of the solver's time on saving states or on raising the bound. Default: true. */
  readonly minimizes?: boolean;
  readonly onProgress?: (progress: { placed: number; total: number }) => void;
}

export interface Session {
  readonly planner: PlannerContext;
  /** For the cases that are not marked as unsupported. */
  readonly goals: readonly Goal[];
  readonly values: Values;
}

/** What a solve starts with. It takes about as long as starting the command, and as filling in a goal's values. */
const ALLOWANCE = { base: 1800, perGoal: 2 };

/** Solving at noon, whatever the hour, gives the same relative times on any day. */
export function settingFor({ dialect }: Model, { now = BigInt(Date.now()) }: SessionOptions): Setting {
  return { now: floorTo(now, DAY) + 12n * HOUR, dialect };
}

/** Sets up the solver for some cases, and shuts it down when `work` ends. */
export async function withSession<Result>(
  model: Model,
  options: SessionOptions,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const { schema, cases, dialect } = model;
  const pool = await Pool.open(options);
  try {
    const values = createValues(options);
    const goalFactory = new GoalFactory(dialect);
    const supported = cases.filter((each) => !each.unsupported);
    const goals = goalFactory.distinct(supported);
    const context: ProblemContext = {
      schema,
      setting: settingFor(model, options),
      solvedColumns: solvedColumns(schema, new Set(goals.flatMap(({ parts }) => parts))),
      suggest: values.suggest,
    };
    let clockBound: ClockBound | undefined;
    const suggestTime = (field: Field, index: number): Value | undefined =>
      (clockBound ??= new ClockBound(supported, [...schema.keys()], context)).suggest(field, index);
    const suggest: ProblemContext['suggest'] = (owner, field, index) =>
      ('step' in field.domain ? suggestTime(field, index) : undefined) ?? values.suggest(owner, field, index);
    const constructs = options.construct ?? true;
    const allowance = new Allowance(
      constructs ? ALLOWANCE.base + ALLOWANCE.perGoal * goals.length : Infinity,
    );
    const isStinted = constructs && options.minimizes === false;
    const solver = new Solver({ ...context, suggest }, pool, isStinted ? new Allowance(0) : allowance);
    const planner = new PlannerContext(solver, goalFactory, constructs, allowance, (placed) =>
      options.onProgress?.({ placed, total: cases.length }),
    );
    return await work({ planner, goals, values });
  } finally {
    await pool.close();
  }
}
