import { expressionsOf, withQuery, type Search, type Step } from '../../model/case';
import { and, type Comparison } from '../../model/expression';
import { filtersOf } from '../../model/joins';
import { entry } from '../../model/memo';
import type { Source } from '../../model/query';
import type { Bool } from '../terms/terms';
import { constant, narrow, type Wide } from '../terms/wide';
import type { EncodingContext } from './context';
import type { EncodingScope } from './conditions';
import { joinTree, type JoinTree } from './join-tree';
import { always, knownValue, NULL, type Operand } from './operand';
import type { CandidateRow } from './rows';

export interface Tables {
  readonly candidates: (table: string) => readonly CandidateRow[];
  /** How many rows a table has, if some of its candidates stand for many. */
  readonly bulkSize: (table: string) => Wide | undefined;
}

const ONE = constant(1n);

/** Whether a count has the same outcome for any number of hits from 1 up. */
function treatsAllHitsAlike(op: Comparison, wanted: Operand): boolean {
  return wanted.every(({ value }) => {
    const known = knownValue(value);
    if (!known || typeof known === 'string') return false;
    return op === '>=' || op === '<'
      ? known.numerator <= known.denominator
      : known.numerator < known.denominator;
  });
}

/** Counts one search's hits, under one reading. */
class Counter {
  private readonly existences = new Map<JoinTree, Map<string, Bool>>();
  private readonly counts = new Map<JoinTree, Map<string, Wide>>();

  constructor(
    private readonly encoding: EncodingContext,
    private readonly tables: Tables,
    private readonly scope: EncodingScope,
    /** The position of each bound alias's row among its table's candidates; -1 on the NULL side. */
    private readonly positions: Map<string, number>,
  ) {}

  exists(tree: JoinTree): Bool {
    const { terms } = this.encoding;
    return this.once(this.existences, tree, () =>
      terms.or(this.forEachRow(tree, (passes) => this.withBranches(passes, tree.branches))),
    );
  }

  count(tree: JoinTree, distinct = false): Wide {
    const { terms, conditions } = this.encoding;
    const { math } = conditions.operations;
    if (tree.single) return narrow(terms.count(this.exists(tree)));
    const many = distinct ? [] : tree.branches.filter(({ single }) => !single);
    const counts = this.forEachRow(tree, (passes, row) => {
      const hit = this.withBranches(
        passes,
        tree.branches.filter((branch) => !many.includes(branch)),
      );
      const factors = [
        (!tree.toOne && row?.weight) || ONE,
        ...many.map((branch) => this.once(this.counts, branch, () => this.count(branch))),
      ];
      return factors.reduce((product, factor) => math.multiply(product, factor), narrow(terms.count(hit)));
    });
    return math.sum(counts);
  }

  /** A branch's result depends only on the rows of its context, so a chain of joins costs the sum of its links. */
  private once<Result>(
    known: Map<JoinTree, Map<string, Result>>,
    tree: JoinTree,
    find: () => Result,
  ): Result {
    const key = tree.context.map((alias) => this.positions.get(alias)).join();
    return entry(
      entry(known, tree, () => new Map()),
      key,
      find,
    );
  }

  private withBranches(passes: Bool, branches: readonly JoinTree[]): Bool {
    const all = [passes];
    for (const branch of branches) if (all.at(-1) !== false) all.push(this.exists(branch));
    return this.encoding.terms.and(all);
  }

  /** Visits each row that may pass the tree's own conditions, and a left join's row of NULLs. */
  private forEachRow<Result>(tree: JoinTree, visit: (passes: Bool, row?: CandidateRow) => Result): Result[] {
    const { terms, conditions } = this.encoding;
    const { source, on, filter } = tree;
    const results: Result[] = [];
    const consider = (present: Bool, row?: CandidateRow): void => {
      const passes = present !== false && terms.and([present, conditions.is(true, filter, this.scope)]);
      if (passes !== false) results.push(visit(passes, row));
    };
    const matches = this.tables.candidates(source.table).map((row, at) => {
      this.positions.set(source.alias, at);
      const matched = terms.and([row.exists, conditions.is(true, on, this.scope)]);
      consider(matched, row);
      return matched;
    });
    this.positions.set(source.alias, -1);
    if (source.join === 'left') consider(terms.not(terms.or(matches)));
    return results;
  }
}

/** The condition under which a step holds in one problem. */
export class StepEncoder {
  constructor(
    private readonly encoding: EncodingContext,
    private readonly tables: Tables,
  ) {}

  holds(step: Step, input: (name: string) => Operand): Bool {
    const { terms, conditions } = this.encoding;
    const positions = new Map<string, number>();
    const rows = new Map(
      step.kind === 'search'
        ? step.query.from.map(({ alias, table }) => [alias, this.tables.candidates(table)])
        : [],
    );
    const scopes = this.encoding.scopesFor(expressionsOf(step), (reference) =>
      reference.kind === 'input'
        ? input(reference.name)
        : (rows.get(reference.alias)?.[positions.get(reference.alias) ?? -1]?.value(reference.column) ??
          NULL),
    );
    return terms.and(
      scopes.map((scope) =>
        step.kind === 'guard'
          ? conditions.is(true, step.condition, scope)
          : this.searchHolds(step, scope, positions),
      ),
    );
  }

  private searchHolds(search: Search, scope: EncodingScope, positions: Map<string, number>): Bool {
    const { terms, conditions, problem } = this.encoding;
    const taken = problem.arrangement?.get(search);
    if (taken) return this.arranged(search, taken, scope, positions);
    const counter = new Counter(this.encoding, this.tables, scope, positions);
    const wanted = conditions.value(search.count.value, scope);
    const { op } = search.count;
    if (!problem.relaxation) return this.hasCount(counter, search, op, wanted);

    const { enough, matchedOnly } = problem.relaxation;
    const plenty = this.hasCount(
      counter,
      search,
      '>=',
      always({ kind: 'exact', numerator: constant(BigInt(enough.get(search) ?? 0)), denominator: ONE }),
    );
    const matched = matchedOnly.has(search)
      ? withQuery(search, { from: search.query.from.map((source) => ({ ...source, join: 'inner' })) })
      : search;
    const side = (each: Comparison): Bool =>
      each.startsWith('<')
        ? this.hasCount(counter, matched, each, wanted)
        : terms.or([plenty, this.hasCount(counter, search, each, wanted)]);
    if (op === '=') return terms.and([side('>='), side('<=')]);
    return op === '!=' ? terms.or([side('>'), side('<')]) : side(op);
  }

  private hasCount(counter: Counter, search: Search, op: Comparison, wanted: Operand): Bool {
    const { terms, conditions, context } = this.encoding;
    const { operations } = conditions;
    const anyHitWillDo = treatsAllHitsAlike(op, wanted);
    const tree = joinTree(search, context.schema, anyHitWillDo ? 'test' : 'count');
    const allows = (count: Wide): Bool =>
      operations.compare(always({ kind: 'exact', numerator: count, denominator: ONE }), op, wanted);
    // Most counts ask only whether there is a hit, which is far cheaper to state than a sum.
    if (tree.single || anyHitWillDo) {
      const exists = counter.exists(tree);
      return terms.or([
        terms.and([exists, allows(ONE)]),
        terms.and([terms.not(exists), allows(constant(0n))]),
      ]);
    }
    const count = counter.count(tree, search.query.distinct);
    const size = this.tables.bulkSize(tree.source.table);
    // It follows from the sum, but the solver could find it out only by trying every split of the copies.
    if (size && (search.query.distinct || tree.branches.every(({ single }) => single)))
      terms.require(operations.math.atMost(count, size));
    return allows(count);
  }

  private arranged(
    search: Search,
    [from, to]: readonly [number, number],
    scope: EncodingScope,
    positions: Map<string, number>,
  ): Bool {
    const { terms, conditions } = this.encoding;
    const [{ alias, table }] = search.query.from as [Source];
    const filter = and(filtersOf(search.query));
    const rows = this.tables.candidates(table).map((row, at) => {
      positions.set(alias, at);
      const hit = terms.and([row.exists, conditions.is(true, filter, scope)]);
      return at >= from && at < to ? hit : terms.not(hit);
    });
    return terms.and([to <= rows.length, ...rows]);
  }
}
