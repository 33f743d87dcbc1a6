import { expressionsOf, sourcesOf, type Step } from '../../model/case';
import type { Field, Value } from '../../model/domain';
import { children, inputsOf, isCall, nodes, typeOf } from '../../model/expression';
import type { ColumnRef, Compare, Constant, Expr, Like } from '../../model/expression';
import { entry, groupBy, memo } from '../../model/memo';
import { isReference, referencesIn, type Reference } from '../../model/references';
import { columnOf, conditionsOf, keysOf, tableOf, type ForeignKey, type Table } from '../../model/schema';
import { rowsOf } from '../../model/state';
import { UnionFind } from '../../model/union-find';
import type { ProblemContext, Part, StateProblem } from '../state-problem';

/** A column, or an input of one part. */
export interface Member {
  /** Its table's name, or empty for an input. */
  readonly owner: string;
  readonly field: Field;
  /** How many variables it has in this problem. */
  readonly cells: number;
  readonly isKey: boolean;
  /** Its values in the rows that stay as they are. */
  readonly given: readonly Value[];
  /** The comparisons and LIKEs that it occurs in. */
  readonly atoms: Set<Compare | Like>;
  /** The constants that some condition wants it to equal. */
  readonly wanted: Set<Constant>;
  /** Whether any condition or foreign key depends on it. */
  used: boolean;
  /** Whether it is part of a search's wanted count. */
  counts: boolean;
}

/** Members that conditions and foreign keys compare with each other, and so need the same values. */
export interface ValueClass {
  readonly members: readonly Member[];
  readonly atoms: readonly (Compare | Like)[];
}

const atomsIn = memo((expr: Expr) =>
  nodes(expr).filter((node) => node.kind === 'compare' || node.kind === 'like'),
);

/** The equalities with a constant that would help the condition to have this outcome. */
function wantedIn(expr: Expr, outcome = true): [Reference, Constant][] {
  if (expr.kind !== 'compare')
    return children(expr).flatMap((child) => wantedIn(child, outcome !== (expr.kind === 'not')));
  const [own, other] = expr.left.kind === 'constant' ? [expr.right, expr.left] : [expr.left, expr.right];
  return isReference(own) && other.kind === 'constant' && expr.op === (outcome ? '=' : '!=')
    ? [[own, other]]
    : [];
}

/** The references whose values flow into an expression's, as opposed to those in a condition inside it. */
function operandsIn(expr: Expr): Reference[] {
  if (typeOf(expr).kind === 'boolean' && !isCall(expr, 'coalesce')) return [];
  if (expr.kind === 'aggregate') return expr.parts.flatMap(({ operand }) => operandsIn(operand));
  return isReference(expr) ? [expr] : children(expr).flatMap(operandsIn);
}

/** Finds the members of one problem and which of them belong together. */
export class Members {
  private readonly columns = new Map<string, Map<string, Member>>();
  private readonly inputs = new Map<Part, Map<string, Member>>();
  private readonly unionFind = new UnionFind<Member>();

  constructor(
    private readonly context: ProblemContext,
    private readonly problem: StateProblem,
    parts: readonly Part[],
  ) {
    for (const part of parts) for (const step of part.steps) this.addStep(part, step);
    const open = [...problem.open.keys()].map((name) => tableOf(context.schema, name));
    for (const table of open) this.addTable(table);
    // A nullable foreign key matters once anything uses one of its columns, as another foreign key may.
    const pending = new Set(open.flatMap((table) => table.foreignKeys.map((key) => ({ table, key }))));
    for (let before = Infinity; pending.size < before;) {
      before = pending.size;
      for (const each of pending)
        if (this.isEnforced(each.table, each.key) && pending.delete(each)) this.link(each.table, each.key);
    }
    for (const { table, key } of this.referencesFromBase()) this.link(table, key);
  }

  column(table: string, name: string): Member {
    return entry(
      entry(this.columns, table, () => new Map()),
      name,
      () => {
        const owner = tableOf(this.context.schema, table);
        const given = new Set(rowsOf(this.problem.base, table).map((row) => row.get(name) ?? null));
        given.delete(null);
        const isKey = keysOf(owner).some(({ columns }) => columns.includes(name));
        return this.add({
          owner: table,
          field: columnOf(owner, name),
          cells: this.problem.open.get(table)?.slots ?? 0,
          isKey,
          given: [...given],
        });
      },
    );
  }

  input(part: Part, name: string): Member {
    return entry(
      entry(this.inputs, part, () => new Map()),
      name,
      () => {
        const field = part.inputs.find((input) => input.name === name);
        if (!field) throw new Error(`A part has no input ${name}`);
        return this.add({ owner: '', field, cells: 1, isKey: false, given: [] });
      },
    );
  }

  /** False if the key can be left NULL in every new row. */
  isEnforced(table: Table, key: ForeignKey): boolean {
    const solved = this.context.solvedColumns(table.name);
    const isSet = (name: string): boolean =>
      solved.has(name) && (!columnOf(table, name).nullable || this.column(table.name, name).used);
    return key.columns.every(isSet);
  }

  /** The foreign keys by which rows that stay as they are may refer to new ones. */
  referencesFromBase(): { table: Table; key: ForeignKey }[] {
    return [...this.problem.base].flatMap(([name, rows]) => {
      const table = tableOf(this.context.schema, name);
      const keys = table.foreignKeys.filter(
        (key) =>
          this.problem.open.has(key.table) &&
          !table.kept &&
          rows.some((row) => key.columns.every((column) => (row.get(column) ?? null) !== null)),
      );
      return keys.map((key) => ({ table, key }));
    });
  }

  classes(): ValueClass[] {
    return this.unionFind
      .groups()
      .map((members) => ({ members, atoms: [...new Set(members.flatMap(({ atoms }) => [...atoms]))] }));
  }

  private add(member: Omit<Member, 'atoms' | 'wanted' | 'used' | 'counts'>): Member {
    const added = {
      ...member,
      atoms: new Set<Compare | Like>(),
      wanted: new Set<Constant>(),
      used: false,
      counts: false,
    };
    this.unionFind.join([added]);
    return added;
  }

  private addStep(part: Part, step: Step): void {
    const memberOf = (reference: Reference): Member =>
      reference.kind === 'input'
        ? this.input(part, reference.name)
        : this.column(sourcesOf(step).get(reference.alias)?.table ?? '', reference.column);
    for (const expr of expressionsOf(step)) this.addCondition(expr, memberOf);
    if (step.kind === 'search')
      for (const name of inputsOf(step.count.value)) this.input(part, name).counts = true;
  }

  private addTable(table: Table): void {
    for (const name of this.context.solvedColumns(table.name)) this.column(table.name, name);
    for (const condition of conditionsOf(table))
      this.addCondition(condition, (reference) => this.column(table.name, (reference as ColumnRef).column));
  }

  private addCondition(condition: Expr, memberOf: (reference: Reference) => Member): void {
    for (const reference of referencesIn(condition)) memberOf(reference).used = true;
    for (const [reference, value] of wantedIn(condition)) memberOf(reference).wanted.add(value);
    for (const atom of atomsIn(condition)) {
      const members = children(atom).flatMap(operandsIn).map(memberOf);
      for (const member of members) member.atoms.add(atom);
      for (const alike of groupBy(members, ({ field }) => field.domain.kind === 'string').values())
        this.unionFind.join(alike);
    }
  }

  private link(table: Table, key: ForeignKey): void {
    key.columns.forEach((name, at) => {
      const pair = [this.column(table.name, name), this.column(key.table, key.references[at] ?? name)];
      for (const member of pair) member.used = true;
      this.unionFind.join(pair);
    });
  }
}
