import type { FuncCall, Node, SelectStmt, SortBy } from 'libpg-query';
import { expressionKey } from '../../../analyze/key';
import type { Grammar } from '../../../dialects/grammar';
import { grammarOf } from '../../../dialects/portable';
import { and, children, compare, integer, narrowed, or, TRUE } from '../../../model/expression';
import type { Expr, Selected } from '../../../model/expression';
import { allSame, precedes, type SortKey } from '../../../model/order';
import type { Query } from '../../../model/query';
import type { Schema } from '../../../model/schema';
import { findName } from '../../suggest';
import { arithmetic, comparison, mistake } from '../../typing';
import { unsupported } from '../../typing/errors';
import { numberOf } from '../choice';
import { readConditionNode, readTerm } from '../expression';
import { isAggregate } from '../functions';
import { findAlias, isLocal, type SqlScope } from '../scope';
import { lastName, namesOf, valueOf, type Term } from '../term';
import { rankOf, readAggregate, type Ordered } from './aggregates';
import { distinctBy, fixedBy, type Block, type Copies, type Output } from './block';
import { columnsOf, readFrom, type Joined } from './from';
import { scopeWith, type Surroundings } from './statement';

/** One block of a SELECT at some stage, with the scope in which the later clauses are read. */
interface Rows extends Joined {
  readonly scope: SqlScope;
  /** Throws for a value that may differ between the rows of one group. */
  readonly check?: (value: Expr) => void;
}

function checked(term: Term, { check }: Rows): Term {
  check?.(valueOf(term));
  return term;
}

/** Functions that give several rows. */
const MULTIPLYING =
  /^(unnest|generate_\w+|jsonb?_(each|array_elements|object_keys)\w*|regexp_(matches|split_to_table))$/;

/** The calls in some clauses, without those of their subqueries. */
function callsIn(tree: unknown): FuncCall[] {
  if (typeof tree !== 'object' || tree === null || 'SelectStmt' in tree) return [];
  const inside = Object.values(tree).flatMap(callsIn);
  return 'FuncCall' in tree ? [tree.FuncCall as FuncCall, ...inside] : inside;
}

function nameOf(value: Node | undefined): string {
  if (value && 'ColumnRef' in value) return namesOf(value.ColumnRef.fields).at(-1) ?? '';
  if (value && 'TypeCast' in value) return nameOf(value.TypeCast.arg);
  return value && 'FuncCall' in value ? lastName(value.FuncCall.funcname) : '?column?';
}

/** The item of the select list that a number or a bare name stands for in GROUP BY or ORDER BY. */
export function outputNamed(node: Node | undefined, outputs: () => readonly Output[]): Output | undefined {
  if (node && 'A_Const' in node && node.A_Const.ival) {
    const output = outputs()[(node.A_Const.ival.ival ?? 0) - 1];
    if (!output) throw mistake(`The select list has no item ${node.A_Const.ival.ival ?? 0}`);
    return output;
  }
  const [name, more] = node && 'ColumnRef' in node ? namesOf(node.ColumnRef.fields) : [];
  if (name === undefined || more !== undefined) return undefined;
  const byName = new Map(
    outputs()
      .toReversed()
      .map((output) => [output.name, output]),
  );
  return byName.get(findName(name, byName) ?? name);
}

export function sortKeysOf(
  clause: readonly Node[],
  read: (node: Node | undefined) => Expr,
  grammar: Grammar,
): SortKey[] {
  return clause
    .flatMap((node): SortBy[] => ('SortBy' in node ? [node.SortBy] : []))
    .map(({ node, sortby_dir: direction, sortby_nulls: nulls = 'SORTBY_NULLS_DEFAULT' }) => {
      if (direction === 'SORTBY_USING') throw unsupported('ORDER BY with USING');
      const [value, descending] = [read(node), direction === 'SORTBY_DESC'];
      // It throws for a type that has no order.
      comparison(value, '<', value, grammar);
      const nullsFirst =
        nulls === 'SORTBY_NULLS_DEFAULT'
          ? grammar.sortsNullsFirst !== descending
          : nulls === 'SORTBY_NULLS_FIRST';
      return { value, descending, nullsFirst };
    });
}

/** Reads one SELECT, from its FROM to its DISTINCT. Each stage reads the earlier ones anew, as `Copies` do. */
export class SelectCore {
  private readonly grammar: Grammar;
  private readonly schema: Schema;
  private readonly isGrouped: boolean;

  constructor(
    private readonly select: SelectStmt,
    private readonly surroundings: Surroundings,
  ) {
    const { dialect, schema } = surroundings.statement.scope;
    [this.grammar, this.schema] = [grammarOf(dialect), schema];
    const { targetList, havingClause, groupClause, sortClause } = select;
    const calls = callsIn([targetList, havingClause, sortClause]);
    const multiplying = calls
      .map(({ funcname }) => lastName(funcname))
      .find((name) => MULTIPLYING.test(name));
    if (multiplying)
      throw unsupported(`The function ${multiplying.toUpperCase()}, which gives several rows,`);
    this.isGrouped = !!groupClause || calls.some((each) => !each.over && isAggregate(each));
  }

  blocks(): Block[] {
    const { distinctClause = [] } = this.select;
    const keys = distinctClause.filter((node) => Object.keys(node).length > 0);
    const ordered = (rows: Rows): Ordered => ({
      query: rows.query,
      partition: keys.map((node) => this.item(node, rows)),
      keys: this.sortKeys(rows).slice(keys.length),
    });
    const first = (rows: Rows): Rows => {
      const rank = rankOf(ordered(rows), () => this.windowed().map(ordered), this.schema);
      return { ...rows, query: narrowed(rows.query, compare(rank, '=', integer(0))) };
    };
    const selected = (rows: Rows): Expr[] => this.outputs(rows).map(({ read }) => valueOf(read()));
    const all =
      keys.length > 0
        ? this.windowed().map(first)
        : distinctClause.length > 0
          ? distinctBy(() => this.windowed(), selected, this.schema)
          : this.windowed();
    return all.map((rows) => ({
      query: rows.query,
      outputs: () => this.outputs(rows),
      sortKeys: () => this.sortKeys(rows),
      column: (path) => valueOf(checked(rows.scope.column(path), rows)),
    }));
  }

  private term(node: Node | undefined, rows: Rows): Term {
    return checked(readTerm(node, this.surroundings.parsed, rows.scope), rows);
  }

  private condition(node: Node | undefined, { scope, check }: Rows): Expr[] {
    const conditions = node ? [readConditionNode(node, this.surroundings.parsed, scope)] : [];
    for (const condition of conditions) check?.(condition);
    return conditions;
  }

  private outputs(rows: Rows): Output[] {
    return (this.select.targetList ?? []).flatMap((target): Output[] => {
      const { val, name = nameOf(val) } = 'ResTarget' in target ? target.ResTarget : {};
      const [last, alias] = val && 'ColumnRef' in val ? namesOf(val.ColumnRef.fields).toReversed() : [];
      if (last !== '*') return [{ name, read: () => this.term(val, rows) }];
      const ranges = alias === undefined ? [...rows.ranges.values()] : [findAlias(alias, rows.ranges)[1]];
      return ranges.flatMap((range) =>
        Array.from(range.columns.keys(), (column) => ({
          name: column,
          read: () => checked(range.read(column), rows),
        })),
      );
    });
  }

  /** An item of ORDER BY or of DISTINCT ON. */
  private item(node: Node | undefined, rows: Rows): Expr {
    return valueOf(outputNamed(node, () => this.outputs(rows))?.read() ?? this.term(node, rows));
  }

  private sortKeys(rows: Rows): SortKey[] {
    return sortKeysOf(this.select.sortClause ?? [], (node) => this.item(node, rows), this.grammar);
  }

  /** FROM and WHERE. */
  private filtered(): Rows[] {
    const { select, surroundings } = this;
    return readFrom(select.fromClause ?? [], surroundings).map((joined) => {
      const rows = { ...joined, scope: scopeWith(columnsOf(joined, surroundings), surroundings) };
      return { ...rows, query: narrowed(joined.query, ...this.condition(select.whereClause, rows)) };
    });
  }

  private groupKeys(rows: Rows): Expr[] {
    return (this.select.groupClause ?? []).map((node) => {
      const isColumn = 'ColumnRef' in node && isLocal(namesOf(node.ColumnRef.fields), rows.ranges);
      return isColumn ? valueOf(this.term(node, rows)) : this.item(node, rows);
    });
  }

  /** GROUP BY and HAVING. Any of a group's rows stands for it, and an aggregate reads those that have its keys. */
  private grouped(): Rows[] {
    const { groupClause, havingClause } = this.select;
    const groups = !this.isGrouped
      ? this.filtered()
      : groupClause
        ? distinctBy(
            () => this.filtered(),
            (rows) => this.groupKeys(rows),
            this.schema,
          ).map((rows) => this.asGroup(rows, rows.query))
        : this.filtered()
            .slice(0, 1)
            .map((rows) => this.asGroup(rows, { from: [], where: TRUE, distinct: false }));
    return groups.map((rows) => {
      // MySQL and SQLite let HAVING name an item of the select list.
      const column: SqlScope['column'] = (path) => {
        const isOutput = path.length === 1 && !isLocal(path, rows.ranges);
        const output =
          isOutput && this.outputs(rows).find(({ name }) => name.toLowerCase() === path[0]?.toLowerCase());
        return output ? output.read() : rows.scope.column(path);
      };
      const having = this.condition(havingClause, { ...rows, scope: { ...rows.scope, column } });
      return { ...rows, query: narrowed(rows.query, ...having) };
    });
  }

  private asGroup(rows: Rows, query: Query): Rows {
    const keys = this.groupKeys(rows);
    const known = new Set(keys.map(expressionKey));
    const fixed = query.from.length > 0 ? fixedBy(keys, rows.query, this.schema) : new Set();
    const varying = new Set(rows.query.from.flatMap(({ alias }) => (fixed.has(alias) ? [] : alias)));
    const check = (value: Expr): void => {
      if (known.has(expressionKey(value))) return;
      if (value.kind === 'column' && varying.has(value.alias))
        throw unsupported(
          `Using ${value.column}, which may differ within a group,`,
          'Add it to GROUP BY, or take its MIN or MAX.',
        );
      for (const child of children(value)) check(child);
    };
    const members = (): Rows[] =>
      this.filtered().map((other) => ({
        ...other,
        query: narrowed(other.query, ...allSame(this.groupKeys(other), keys)),
      }));
    const aggregate = (call: FuncCall): Term => this.aggregate(call, members);
    return { ...rows, query, check, scope: { ...rows.scope, aggregate } };
  }

  private aggregate(call: FuncCall, members: Copies<Rows>): Expr {
    const name = lastName(call.funcname);
    const [argument] = call.args ?? [];
    const selected = (rows: Rows): Selected => {
      const term = argument && this.term(argument, rows);
      const isNumber = term?.kind === 'json' && /^(sum|total|avg)$/.test(name);
      const operand = term ? valueOf(isNumber ? numberOf(term, this.grammar) : term) : integer(1);
      return { query: narrowed(rows.query, ...this.condition(call.agg_filter, rows)), operand };
    };
    return readAggregate(name, call, () => members().map(selected), this.grammar, this.schema);
  }

  /** The rows with window functions in their scope. */
  private windowed(): Rows[] {
    return this.grouped().map((rows) => {
      const aggregate = (call: FuncCall): Term => {
        if (call.over) return this.window(call, rows);
        if (!rows.scope.aggregate)
          throw mistake(`${lastName(call.funcname).toUpperCase()} has no group here`);
        return rows.scope.aggregate(call);
      };
      return { ...rows, scope: { ...rows.scope, aggregate } };
    });
  }

  private window(call: FuncCall, own: Rows): Expr {
    const {
      name: windowName,
      refname,
      partitionClause = [],
      orderClause = [],
      frameOptions = 0,
    } = call.over ?? {};
    const name = lastName(call.funcname);
    if (windowName ?? refname) throw unsupported('A named window', 'Write its definition after OVER.');
    const ordered = (rows: Rows): Ordered => {
      const read = (node: Node | undefined): Expr => valueOf(this.term(node, rows));
      return {
        query: rows.query,
        partition: partitionClause.map(read),
        keys: sortKeysOf(orderClause, read, this.grammar),
      };
    };
    const place = ordered(own);
    if (name === 'row_number' || name === 'rank' || name === 'dense_rank') {
      const ties = name === 'row_number' ? undefined : name === 'rank' ? 'shared' : 'dense';
      return arithmetic(
        rankOf(place, () => this.grouped().map(ordered), this.schema, ties),
        '+',
        integer(1),
        this.grammar,
      );
    }
    // The lowest bit is set where a frame is written.
    if (!isAggregate(call) || frameOptions % 2 === 1)
      throw unsupported(
        `The window function ${name.toUpperCase()}${isAggregate(call) ? ' with a frame' : ''}`,
        'Write it as a subquery.',
      );
    const frame = (rows: Rows): Rows => {
      const { partition, keys } = ordered(rows);
      const [values, bounds] = [keys, place.keys].map((each) => each.map(({ value }) => value)) as [
        Expr[],
        Expr[],
      ];
      const upTo = keys.length > 0 ? [or([precedes(keys, bounds), and(allSame(values, bounds))])] : [];
      return { ...rows, query: narrowed(rows.query, ...allSame(partition, place.partition), ...upTo) };
    };
    return this.aggregate(call, () => this.grouped().map(frame));
  }
}
