import { expressionKey } from '../../analyze/key';
import { hasExactValues, readingsOf, type TruthSets } from '../../analyze/truth-set';
import { ValueSet } from '../../analyze/value-set';
import type { Part } from '../../minizinc/state-problem';
import { mapClauses, type Query, type Source } from '../../model/query';
import { isDeterministic } from '../../model/collation';
import type { Field } from '../../model/domain';
import { isTrue } from '../../model/evaluate/expression';
import { aliasesOf, children, collationOf, conjuncts, rewrite, scaleOf, TRUE } from '../../model/expression';
import type { Expr } from '../../model/expression';
import { determinedBy, filtersOf } from '../../model/joins';
import { entry } from '../../model/memo';
import { referencesIn, isReference, type Reference } from '../../model/references';
import { columnOf, keysOf, tableOf, type Schema } from '../../model/schema';
import { UnionFind } from '../../model/union-find';
import { haveDisjointBounds } from './computed-bounds';
import type { Witnesses } from './witnesses';
import { isNested, mapExpressions, type Step } from '../../model/case';

import { type Placeholder, type Tableau, type TableauRow, type UpperBound } from './tableau';

const MOST_ROUNDS = 4;

/** The rows of one hit, by alias. */
type Hit = ReadonlyMap<string, TableauRow>;

/** The two sides of `a = b`, or of `a = b OR (a IS NULL AND b IS NULL)`, which is how a found row's field is read. */
function equatedBy(condition: Expr): { atom: Expr; sides: readonly Reference[] } | undefined {
  const [atom = condition, nulls, ...rest] = condition.kind === 'or' ? condition.operands : [];
  if (atom.kind !== 'compare' || atom.op !== '=' || !isReference(atom.left) || !isReference(atom.right))
    return undefined;
  const sides = [atom.left, atom.right];
  const tested =
    nulls && conjuncts(nulls).map((each) => (each.kind === 'isNull' ? expressionKey(each.operand) : ''));
  const isSame = !tested || (rest.length === 0 && tested.join() === sides.map(expressionKey).join());
  return isSame ? { atom, sides } : undefined;
}

/** Puts each row after those of its own table that it refers to, since a self-reference must point backward. */
function parentsFirst(rows: readonly TableauRow[]): TableauRow[] {
  const [seen, ordered] = [new Set<TableauRow>(), [] as TableauRow[]];
  const visit = (row: TableauRow): void => {
    if (seen.has(row)) return;
    seen.add(row);
    for (const { columns, table, references } of row.table.foreignKeys) {
      const link = table === row.table.name && row.cells.get(columns[0] ?? '');
      if (link)
        rows
          .filter((other) => other.table === row.table && other.cells.get(references[0] ?? '') === link)
          .forEach(visit);
    }
    ordered.push(row);
  };
  rows.forEach(visit);
  return ordered;
}

/**
 * Builds a tableau. With truth sets for a `state`, any rows that match the tableau meet the steps. With those for a
 * `proof` it is the other way round: all rows that meet the steps match the tableau, so if it is contradictory,
 * none do. That holds as long as each step here is a consequence, and whatever is not sure is left out.
 */
export class TableauBuilder {
  private readonly placeholders: Placeholder[] = [];
  private readonly equal = new UnionFind<Placeholder>();
  private inputs: ReadonlyMap<string, Placeholder> = new Map();
  private rows: TableauRow[] = [];
  private readonly guards: Expr[] = [];
  private readonly upperBounds: UpperBound[] = [];
  private readonly nested: Step[] = [];
  private isContradictory = false;

  constructor(
    private readonly schema: Schema,
    private readonly sets: TruthSets,
  ) {}

  /** Declares the part's inputs, which all that is added from now on refers to, and requires its guards. */
  addGuards({ inputs, steps }: Part): this {
    this.inputs = new Map(inputs.map((input) => [input.name, this.declare(input, '')]));
    for (const step of steps) if (step.kind === 'guard' && !isNested(step)) this.require(step.condition);
    return this;
  }

  addNested(step: Step): void {
    this.nested.push(mapExpressions(step, (expr) => this.bind(expr, new Map())));
  }

  /** Requires a condition on inputs and on the rows of a hit. */
  require(condition: Expr, hit: Hit = new Map()): this {
    for (const conjunct of conjuncts(condition)) this.requireConjunct(conjunct, hit);
    return this;
  }

  addWitnesses(witnesses: Witnesses): void {
    const { search, least, most, matched, unmatched, guard = TRUE } = witnesses;
    const { query } = search;
    this.require(guard);
    const withNulls = (expr: Expr): Expr =>
      unmatched.length === 0
        ? expr
        : rewrite(expr, (node) =>
            node.kind === 'column' && unmatched.some(({ alias }) => alias === node.alias)
              ? { kind: 'constant', value: null, type: node.type }
              : node,
          );
    const conditions = [...matched.map(({ on }) => on), query.where].flatMap((each) =>
      conjuncts(withNulls(each)),
    );
    const counted = least > 1 && (query.distinct ? matched[0] : this.mostSpecific(matched, conditions));
    for (let copy = 0; copy < least; copy++) {
      const hit = new Map(
        matched.map((source) => [source.alias, this.addRow(source, source === counted ? [witnesses] : [])]),
      );
      // A proof leaves out the left joins that may go either way, and so what is said of them.
      for (const each of conditions)
        if ([...aliasesOf(each)].every((alias) => hit.has(alias))) this.require(each, hit);
      for (const source of unmatched) this.forbidMatch(source, unmatched, hit);
    }
    if (most < Infinity && !(most > 0 && this.isUnique(query))) {
      this.upperBounds.push({ query: mapClauses(query, (clause) => this.bind(clause, new Map())), most });
    }
  }

  /** Undefined if what was required is contradictory. */
  build(): Tableau | undefined {
    while (!this.isContradictory && this.mergeRowsByKey());
    // Each round carries a bound at least one step along a chain of comparisons.
    for (let round = 0; round < Math.min(this.guards.length, MOST_ROUNDS); round++)
      for (const guard of this.guards) this.propagateBounds(guard);
    if (this.isContradictory) return undefined;
    const leader = (each: Placeholder): Placeholder => this.equal.leaderOf(each);
    const leaders = (map: ReadonlyMap<string, Placeholder>): Map<string, Placeholder> =>
      new Map(Array.from(map, ([name, each]) => [name, leader(each)]));
    const renamed = (expr: Expr): Expr =>
      rewrite(expr, (node) => {
        const read = node.kind === 'input' && this.placeholders[Number(node.name)];
        return read ? { ...node, name: leader(read).name } : node;
      });
    const guards = this.guards.map(renamed);
    if (haveDisjointBounds(guards)) return undefined;
    return {
      placeholders: this.placeholders.filter((each) => leader(each) === each),
      inputs: leaders(this.inputs),
      rows: parentsFirst(this.rows.map((row) => ({ ...row, cells: leaders(row.cells) }))),
      guards,
      upperBounds: this.upperBounds.map(({ query, most }) => ({ query: mapClauses(query, renamed), most })),
      nested: this.nested.map((step) => mapExpressions(step, renamed)),
    };
  }

  private declare(field: Field, owner: string): Placeholder {
    const placeholder = { name: String(this.placeholders.length), field, owner, set: this.sets.all(field) };
    this.placeholders.push(placeholder);
    return placeholder;
  }

  private addRow(source: Source, counts: Witnesses[]): TableauRow {
    const row = { table: tableOf(this.schema, source.table), cells: new Map(), counts };
    this.rows.push(row);
    return row;
  }

  /** Undefined for a column of a source that is not in the hit. */
  private placeholderOf(reference: Reference, hit: Hit): Placeholder | undefined {
    if (reference.kind === 'input') return this.inputs.get(reference.name);
    const row = hit.get(reference.alias);
    return (
      row &&
      entry(row.cells, reference.column, () =>
        this.declare(columnOf(row.table, reference.column), row.table.name),
      )
    );
  }

  /** The expression with placeholders for the inputs and for the hit's columns. */
  private bind(expr: Expr, hit: Hit): Expr {
    return rewrite(expr, (node) => {
      const placeholder = isReference(node) && this.placeholderOf(node, hit);
      return placeholder ? { kind: 'input', name: placeholder.name, type: node.type } : node;
    });
  }

  private narrow(placeholder: Placeholder, set: ValueSet): void {
    const leader = this.equal.leaderOf(placeholder);
    leader.set = leader.set.intersect(set);
    this.isContradictory ||= leader.set.isEmpty;
  }

  private merge(first: Placeholder, second: Placeholder): void {
    const { set } = this.equal.leaderOf(second);
    this.equal.join([first, second]);
    this.narrow(first, set);
  }

  private requireConjunct(condition: Expr, hit: Hit): void {
    const [first, second] = referencesIn(condition).map((reference) => this.placeholderOf(reference, hit));
    const set = first && !second && this.sets.where(first.field, condition);
    if (set) return this.narrow(first, set);
    if (!first && this.sets.purpose === 'state') {
      const holds = readingsOf(this.sets.setting, condition).every((reading) =>
        isTrue(condition, { rows: new Map(), inputs: new Map(), reading }),
      );
      this.isContradictory ||= !holds;
      return;
    }
    const compared = condition.kind === 'compare' || condition.kind === 'like' ? children(condition) : [];
    for (const placeholder of compared
      .filter(isReference)
      .flatMap((reference) => this.placeholderOf(reference, hit) ?? []))
      this.narrow(placeholder, this.sets.all(placeholder.field).withoutNull());
    const equality = equatedBy(condition);
    if (equality && first && second && this.canMerge(equality.atom, first.field, second.field))
      this.merge(first, second);
    else this.guards.push(this.bind(condition, hit));
  }

  /** If `a <= b` must hold, then `a` is at most the greatest `b`, and `b` is at least the least `a`. */
  private propagateBounds(guard: Expr): void {
    if (guard.kind !== 'compare' || guard.op === '=' || guard.op === '!=') return;
    const sides = guard.op.startsWith('<') ? [guard.left, guard.right] : [guard.right, guard.left];
    const [low, high] = sides.map((side) =>
      side.kind === 'input' ? this.placeholders[Number(side.name)] : undefined,
    );
    if (!low || !high || !this.canMerge(guard, low.field, high.field)) return;
    const [a, b] = [low, high].map((each) => this.equal.leaderOf(each).set.span);
    if (!a || !b) return;
    // A database may hold times that are less than one of our units apart.
    const gap = guard.op.endsWith('=') || low.field.domain.kind !== 'number' ? 0n : 1n;
    this.narrow(
      low,
      ValueSet.from(low.field.domain, false, { intervals: [{ min: a.min, max: b.max - gap }] }),
    );
    this.narrow(
      high,
      ValueSet.from(high.field.domain, false, { intervals: [{ min: a.min + gap, max: b.max }] }),
    );
  }

  /** Identical values are always equal. A proof also needs the converse. */
  private canMerge(atom: Expr, { domain: a }: Field, { domain: b }: Field): boolean {
    if (a.kind !== b.kind || scaleOf(a) !== scaleOf(b)) return false;
    const collation = atom.kind === 'compare' ? collationOf(atom) : undefined;
    const isExact = collation ? isDeterministic(collation) : hasExactValues(a) && hasExactValues(b);
    return this.sets.purpose === 'state' || isExact;
  }

  private forbidMatch(source: Source, unmatched: readonly Source[], hit: Hit): void {
    const isAbsent = (alias: string): boolean =>
      alias !== source.alias && unmatched.some((each) => each.alias === alias);
    const on = rewrite(source.on, (node) =>
      node.kind === 'column' && isAbsent(node.alias)
        ? { kind: 'constant', value: null, type: node.type }
        : node,
    );
    const from = [{ ...source, join: 'inner' as const, on: TRUE }];
    this.upperBounds.push({ query: { from, where: this.bind(on, hit), distinct: false }, most: 0 });
  }

  /** The source whose row decides the most others. Hits that differ in it are different hits. */
  private mostSpecific(sources: readonly Source[], filters: readonly Expr[]): Source {
    const reach = ({ alias }: Source): number => determinedBy(alias, sources, filters, this.schema).size;
    return sources.reduce((best, source) => (reach(source) > reach(best) ? source : best));
  }

  /** Whether the tables' keys leave the query at most one hit. */
  private isUnique(query: Query): boolean {
    return determinedBy('', query.from, filtersOf(query), this.schema).size > query.from.length;
  }

  /** Two rows with the same key are one row. Tells whether there were any. */
  private mergeRowsByKey(): boolean {
    const before = this.rows.length;
    const byKey = new Map<string, TableauRow>();
    this.rows = this.rows.filter((row) => {
      const same = this.keysOfRow(row)
        .map((key) => entry(byKey, key, () => row))
        .find((other) => other !== row);
      if (!same) return true;
      for (const key of this.keysOfRow(row)) if (byKey.get(key) === row) byKey.set(key, same);
      this.isContradictory ||= row.counts.some((count) => same.counts.includes(count));
      same.counts.push(...row.counts);
      for (const [column, placeholder] of row.cells)
        this.merge(
          entry(same.cells, column, () => placeholder),
          placeholder,
        );
      return false;
    });
    return this.rows.length < before;
  }

  private keysOfRow({ table, cells }: TableauRow): string[] {
    return keysOf(table).flatMap(({ columns, where }) => {
      const parts = columns.flatMap((column) => {
        const cell = cells.get(column);
        const { set, name } = cell ? this.equal.leaderOf(cell) : { set: undefined, name: '' };
        return !set || set.hasNull ? [] : [set.only === undefined ? name : [String(set.only)]];
      });
      return where || parts.length < columns.length ? [] : [JSON.stringify([table.name, columns, parts])];
    });
  }
}
