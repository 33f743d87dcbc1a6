import { analyze } from '../../analyze/analyze';
import {
  expressionsOf,
  isNested,
  searchesOf,
  sourcesOf,
  type Case,
  type Input,
  type Search,
} from '../../model/case';
import { inputsOf, nodes, type Expr } from '../../model/expression';
import { filtersOf } from '../../model/joins';
import { entry } from '../../model/memo';
import { clausesOf } from '../../model/query';
import { equalitiesIn } from '../../model/references';
import { columnOf, keysOf, tableOf, type ForeignKey, type Schema, type Table } from '../../model/schema';
import { isRequired } from '../../plan/columns';

/** Where a case's search speaks of a row. */
export interface Occurrence {
  readonly search: Search;
  readonly alias: string;
}

/** A row that a case finds, or a parent of one. */
export interface OwnRow {
  readonly table: Table;
  /** Its position among the case's rows of that table. */
  readonly ordinal: number;
  /** The input that holds each column of its key. */
  readonly key: ReadonlyMap<string, string>;
  /** Those of these inputs that the case does not have yet. */
  readonly inputs: readonly Input[];
  readonly occurrences: Occurrence[];
  readonly parents: Map<ForeignKey, OwnRow>;
  /** The searches that find it. A parent may have none. */
  readonly searches: Search[];
}

/** The columns of a row that its case says something about. */
export function mentionedColumns({ search, alias }: Occurrence, each: Case): string[] {
  const { query, captures = [], set = [] } = search;
  const read = new Set(each.steps.flatMap(expressionsOf).flatMap((expr) => [...inputsOf(expr)]));
  const mentions = [
    ...clausesOf(query).flatMap((clause) => nodes(clause)),
    ...(search.order?.keys ?? []).flatMap(({ value }) => nodes(value)),
    ...[...captures.filter(({ input }) => read.has(input)), ...set].map(({ column }) => column),
  ];
  // A total, an order or a subquery may be about any row of its table.
  const table = sourcesOf(search).get(alias)?.table ?? '';
  const nested = each.steps.filter(isNested).flatMap((step) => [...(analyze(step).tables.get(table) ?? [])]);
  const own = mentions.flatMap((node) => (node.kind === 'column' && node.alias === alias ? node.column : []));
  return [...own, ...nested];
}

/** What the search's conditions equate the column with. */
function equatedWith({ search, alias }: Occurrence, column: string): Expr[] {
  return equalitiesIn(filtersOf(search.query))
    .filter(({ column: own }) => own.alias === alias && own.column === column)
    .map(({ value }) => value);
}

function inputHolding(occurrence: Occurrence, column: string): string | undefined {
  const { search, alias } = occurrence;
  const captured = search.captures?.find(
    (each) => each.column.alias === alias && each.column.column === column,
  );
  return captured?.input ?? equatedWith(occurrence, column).find((side) => side.kind === 'input')?.name;
}

/** The source that the search joins along the foreign key, if there is one. */
function joinedParents(occurrence: Occurrence, key: ForeignKey): Occurrence[] {
  const { search } = occurrence;
  return equatedWith(occurrence, key.columns[0] ?? '').flatMap((side) => {
    const source = side.kind === 'column' && search.query.from.find(({ alias }) => alias === side.alias);
    return source && source.table === key.table ? [{ search, alias: source.alias }] : [];
  });
}

function isTestedForNull({ search, alias }: Occurrence, { columns }: ForeignKey): boolean {
  return filtersOf(search.query).some(
    (test) =>
      test.kind === 'isNull' &&
      test.operand.kind === 'column' &&
      test.operand.alias === alias &&
      columns.includes(test.operand.column),
  );
}

/** Whether two rows cannot have all their parents in common, and this is the parent to tell them apart by. */
function needsOwnParent(table: Table, key: ForeignKey): boolean {
  const references = table.foreignKeys.flatMap(({ columns }) => columns);
  return keysOf(table).some(
    ({ columns }) =>
      columns.every((name) => references.includes(name)) && key.columns.includes(columns.at(-1) ?? ''),
  );
}

/** Foreign keys of one name, such as `tenantId`, play the same part in every table. */
function roleOf({ table, columns }: ForeignKey): string {
  return JSON.stringify([table, columns]);
}

/** Finds the rows of one case, and the parents that they have or should have. */
class RowGraph {
  readonly rows: OwnRow[] = [];
  private readonly byKey = new Map<string, OwnRow>();
  private readonly byRole = new Map<string, OwnRow>();
  /** The tables of the rows through which each row was reached. */
  private readonly descendants = new Map<OwnRow, readonly Table[]>();

  constructor(
    private readonly each: Case,
    private readonly schema: Schema,
  ) {
    for (const search of searchesOf(each.steps)) {
      const [source] = search.query.from;
      if (search.purpose !== 'find' || !source) continue;
      const [table, occurrence] = [tableOf(schema, source.table), { search, alias: source.alias }];
      const row = this.rowAt(table, table.primaryKey, (column) => inputHolding(occurrence, column));
      row.occurrences.push(occurrence);
      row.searches.push(search);
    }
    // Both loops also visit the rows that they add.
    for (const row of this.rows) this.addParents(row, (key) => this.mentionedParent(row, key));
    for (const row of this.rows)
      this.addParents(row, (key) => this.mentionedParent(row, key) ?? this.implicitParent(row, key));
  }

  private addParents(row: OwnRow, parentBy: (key: ForeignKey) => OwnRow | undefined): void {
    const path = [...(this.descendants.get(row) ?? []), row.table];
    for (const key of row.table.kept ? [] : row.table.foreignKeys) {
      const { kept, given } = tableOf(this.schema, key.table);
      const parent = kept || given || row.parents.has(key) ? undefined : parentBy(key);
      if (!parent) continue;
      row.parents.set(key, parent);
      entry(this.descendants, parent, () => path);
    }
  }

  /** The row whose key is held by these inputs. A column that has none gets a new one. */
  private rowAt(
    table: Table,
    columns: readonly string[],
    held: (column: string) => string | undefined,
  ): OwnRow {
    const ordinal = this.rows.filter((row) => row.table === table).length;
    const inputs: Input[] = [];
    const newInput = (column: string): string => {
      const { domain, oneOf, rules } = columnOf(table, column);
      const name = `own ${table.name} ${ordinal + 1}.${column}`;
      inputs.push({ name, domain, oneOf, rules, nullable: false, captured: true });
      return name;
    };
    const key = new Map(columns.map((column) => [column, held(column) ?? newInput(column)]));
    return entry(this.byKey, JSON.stringify([table.name, [...key]]), () => {
      const row = { table, ordinal, key, inputs, occurrences: [], parents: new Map(), searches: [] };
      this.rows.push(row);
      return row;
    });
  }

  private parentAt(row: OwnRow, key: ForeignKey): OwnRow {
    return this.rowAt(tableOf(this.schema, key.table), key.references, (referenced) => {
      const column = key.columns[key.references.indexOf(referenced)] ?? '';
      const held = row.occurrences.map((occurrence) => inputHolding(occurrence, column));
      return row.key.get(column) ?? held.find((name) => name !== undefined);
    });
  }

  private mentionedParent(row: OwnRow, key: ForeignKey): OwnRow | undefined {
    const mentioned = row.occurrences.flatMap((occurrence) => mentionedColumns(occurrence, this.each));
    if (!key.columns.some((column) => mentioned.includes(column))) return undefined;
    if (row.occurrences.some((occurrence) => isTestedForNull(occurrence, key))) return undefined;
    const parent = this.parentAt(row, key);
    const isNew = (joined: Occurrence): boolean =>
      !this.rows.some(({ occurrences }) =>
        occurrences.some(({ search, alias }) => search === joined.search && alias === joined.alias),
      );
    parent.occurrences.push(...row.occurrences.flatMap((each) => joinedParents(each, key)).filter(isNew));
    return parent;
  }

  /**
   * A required parent that the case says nothing about. It is the one that the case's rows in other tables have in the
   * same role, so that a user and her orders have one tenant. Failing that, it is none of the rows that the case finds.
   */
  private implicitParent(row: OwnRow, key: ForeignKey): OwnRow | undefined {
    const { table } = row;
    const path = [...(this.descendants.get(row) ?? []), table];
    if (!isRequired(table, key) || path.some(({ name }) => name === key.table)) return undefined;
    if (needsOwnParent(table, key) || key.columns.some((column) => row.key.has(column)))
      return this.parentAt(row, key);
    const known = this.rows
      .flatMap((other) => (other.table === table ? [] : [...other.parents]))
      .find(([other]) => roleOf(other) === roleOf(key));
    return known?.[1] ?? entry(this.byRole, roleOf(key), () => this.parentAt(row, key));
  }
}

/** The rows that the case finds, in the order of its steps, and then their parents. */
export function ownRowsOf(each: Case, schema: Schema): readonly OwnRow[] {
  return analyze(each).tables.size === 0 ? [] : new RowGraph(each, schema).rows;
}
