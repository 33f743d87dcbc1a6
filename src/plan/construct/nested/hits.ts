import { isOutcome } from '../../../analyze/truth-set';
import { evaluatorOf, type Result, type Scope } from '../../../model/evaluate/expression';
import { scopeOn, visitHits, type StateScope } from '../../../model/evaluate/hits';
import { unscaled } from '../../../model/evaluate/quantity';
import {
  isSubquery,
  mapChildren,
  scaleOf,
  typeOf,
  type Constant,
  type Expr,
  type Subquery,
} from '../../../model/expression';
import type { Query } from '../../../model/query';
import type { Reading } from '../../../model/reading';
import type { Schema, Table } from '../../../model/schema';
import type { Row } from '../../../model/state';
import type { Constraint, PartialState } from '../partial-state';
import type { BoundCondition } from '../repairs';

/** What the repairs of nested steps work with. */
export interface RepairContext {
  readonly state: PartialState;
  readonly schema: Schema;
  readonly mayAddRow: (table: Table) => boolean;
  /** Undefined if the state may take no more. */
  readonly addRow: (table: Table) => Row | undefined;
  /** The condition as a constraint. */
  readonly obligation: (bound: BoundCondition) => Constraint;
}

export type RowsByAlias = Scope['rows'];

/** The condition's scope in a reading under which it is not met, if there is one. */
export function scopeOf(bound: BoundCondition, { rows: tables }: PartialState): StateScope {
  const { condition, outcome, rows, tuple, readings } = bound;
  const under = (reading: Reading): StateScope => scopeOn(tables, tuple.values, reading, rows);
  const fails = (reading: Reading): boolean => !isOutcome(evaluatorOf(condition)(under(reading)), outcome);
  return under((readings.length > 1 && readings.find(fails)) || (readings[0] as Reading));
}

export function hitsIn(query: Query, scope: StateScope): RowsByAlias[] {
  const hits: RowsByAlias[] = [];
  visitHits(query, scope, ({ rows }) => hits.push(new Map(rows)) > 0);
  return hits;
}

export function valueOn(expr: Expr, scope: StateScope, rows: RowsByAlias = scope.rows): Result {
  return evaluatorOf(expr)({ ...scope, rows });
}

/** A result of the expression as a constant. */
export function constantFor(expr: Expr, result: Result): Constant {
  const type = typeOf(expr);
  const value = result === null || typeof result === 'string' ? result : unscaled(result, scaleOf(type));
  return { kind: 'constant', value, type };
}

/** The expression with something else in place of each subquery that is inside no other. */
export function replacing(expr: Expr, change: (subquery: Subquery) => Expr): Expr {
  return isSubquery(expr) ? change(expr) : mapChildren(expr, (child) => replacing(child, change));
}

/** A constraint that is done with once it has held. */
export function once(constraint: Constraint, { trail }: PartialState): Constraint {
  const progress = { isDone: false };
  return {
    ...constraint,
    holds() {
      if (!progress.isDone && constraint.holds()) trail.assign(progress, 'isDone', true);
      return progress.isDone;
    },
  };
}
