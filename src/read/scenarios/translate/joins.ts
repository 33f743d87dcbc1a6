import type { EntityMetadata } from 'typeorm';
import { and, compare, isNull, TRUE, type Expr } from '../../../model/expression';
import type { Source } from '../../../model/query';
import type { ColumnMetadata, MappedTable } from '../../entities/entities';
import { didYouMean, findName } from '../../suggest';
import { isIn, literal, mistake } from '../../typing';
import { unsupported } from '../../typing/errors';
import { propertiesOf } from '../rows';
import type { RelationMetadata } from '../written';
import { mappedColumn, searchedColumn, type Context } from './context';
import { holdsKey } from './keys';
import { readValue } from '../../sql';
import { sqlScope } from './sql';

interface Aliased {
  readonly entity: EntityMetadata;
  /** Absent for a view. */
  readonly table?: MappedTable;
}

/** The tables of one search, joined as TypeORM joins them. */
export class Joins {
  readonly sources: Source[] = [];
  /** Whether a join may repeat rows of the first table. */
  repeats = false;
  private readonly aliases = new Map<string, Aliased>();

  /** With `columnNamed`, the first table is one that SQL has joined already, and no other can be added. */
  constructor(
    private readonly context: Context,
    entity: EntityMetadata,
    alias: string,
    /** The aliases that subqueries must keep clear of. */
    readonly taken: Set<string>,
    private readonly columnNamed?: (path: readonly string[]) => Expr,
  ) {
    if (columnNamed) this.aliases.set(alias, { entity, table: context.entities.tableOf(entity) });
    else this.add(entity, alias, 'inner', () => TRUE);
  }

  has(alias: string): boolean {
    return this.aliases.has(alias);
  }

  entityOf(alias: string): EntityMetadata {
    return this.find(alias)[1].entity;
  }

  column(alias: string, metadata: ColumnMetadata): Expr {
    const { context, columnNamed } = this;
    if (!metadata.isVirtualProperty || !metadata.query)
      return (
        columnNamed?.([alias, metadata.databaseName]) ??
        searchedColumn(context, alias, mappedColumn(context, metadata))
      );
    const text = `(${metadata.query(context.dataSource.driver.escape(alias))})`;
    return readValue(text, {
      ...sqlScope(context, text, {}, [], this.taken),
      column: (path) => this.resolve(path),
    });
  }

  /** A name in SQL: TypeORM replaces `alias.property`, and leaves a column's own name to the database. */
  resolve(path: readonly string[]): Expr {
    const [first = '', ...rest] = path;
    const name = rest.length > 0 ? rest.join('.') : first;
    const among = rest.length > 0 ? [this.find(first)] : [...this.aliases];
    const found = among.flatMap(([alias, { entity, table }]) => {
      const property = rest.length > 0 ? entity.findColumnsWithPropertyPath(name)[0] : undefined;
      const named = property && !entity.findRelationWithPropertyPath(name)?.isManyToMany;
      if (named) return [{ alias, value: this.column(alias, property) }];
      if (this.columnNamed) return [{ alias, value: this.columnNamed([alias, name]) }];
      const column = table?.columns.get(findName(name, table.columns) ?? name);
      if (column?.metadata) return [{ alias, value: this.column(alias, column.metadata) }];
      return column ? [{ alias, value: searchedColumn(this.context, alias, column) }] : [];
    });
    if (found.length > 1)
      throw mistake(`The column "${name}" is in more than one table`, `Write ${found[0]?.alias}.${name}.`);
    if (found[0]) return found[0].value;
    const known = among.flatMap(([alias, { entity }]) =>
      propertiesOf(entity).map((each) => `${alias}.${each}`),
    );
    const meant = rest.length > 0 ? path.join('.') : `${among[0]?.[0]}.${name}`;
    throw mistake(`There is no column "${path.join('.')}"`, didYouMean(meant, known));
  }

  /** That the row is not soft-deleted. */
  live(alias: string): Expr[] {
    const { deleteDateColumn } = this.entityOf(alias);
    return deleteDateColumn ? [isNull(this.column(alias, deleteDateColumn))] : [];
  }

  /** That a row of a table that classes share is of this class, or with `descendants` of one below it. */
  ofClass(alias: string, descendants: boolean): Expr[] {
    const entity = this.entityOf(alias);
    if (!entity.discriminatorColumn || !entity.parentEntityMetadata) return [];
    const classes = descendants ? [entity, ...entity.childEntityMetadatas] : [entity];
    const values = classes.map(({ discriminatorValue }) => literal(discriminatorValue));
    return [isIn(this.column(alias, entity.discriminatorColumn), values, this.context.grammar)];
  }

  /** `on` is called once the alias can be used. */
  joinEntity(entity: EntityMetadata, alias: string, join: Source['join'], on: () => Expr): void {
    this.repeats = true;
    this.add(entity, alias, join, on);
  }

  joinRelation(
    parent: string,
    relation: RelationMetadata,
    alias: string,
    join: Source['join'],
    on: () => Expr,
  ): void {
    const { inverseEntityMetadata: target, inverseRelation, junctionEntityMetadata: junction } = relation;
    const linked = (holder: string, columns: readonly ColumnMetadata[], referenced: string): Expr[] =>
      columns.map((column) =>
        compare(this.column(holder, column), '=', this.column(referenced, column.referencedColumn ?? column)),
      );
    if (holdsKey(relation))
      return this.add(target, alias, join, () => and([...linked(parent, relation.joinColumns, alias), on()]));

    const owner = relation.isOwning ? relation : inverseRelation;
    if (!owner) throw mistake(`${relation.entityMetadata.name}.${relation.propertyPath} has no join columns`);
    this.repeats ||= !relation.isOneToOne;
    if (!junction) {
      const links = (): Expr[] => [
        ...linked(alias, owner.joinColumns, parent),
        ...this.ofClass(alias, false),
      ];
      return this.add(target, alias, join, () => and([...links(), on()]));
    }
    const ends = [owner.joinColumns, owner.inverseJoinColumns];
    const [near = [], far = []] = relation.isOwning ? ends : ends.toReversed();
    const between = `${parent}_to_${alias}`;
    this.add(junction, between, join, () => and(linked(between, near, parent)));
    this.add(target, alias, join, () => and([...linked(between, far, alias), on()]));
  }

  private find(written: string): [string, Aliased] {
    const alias = findName(written, this.aliases) ?? written;
    const found = this.aliases.get(alias);
    if (found) return [alias, found];
    throw mistake(`There is no alias "${alias}" at this point`, didYouMean(alias, this.aliases.keys()));
  }

  private add(entity: EntityMetadata, alias: string, join: Source['join'], on: () => Expr): void {
    const table = this.context.entities.tableOf(entity);
    if (entity.isClosureJunction)
      throw unsupported(
        `Searching the closure table ${entity.tableName}`,
        "Its rows follow from the tree's. Join the tree to itself on its parent.",
      );
    if (!table || this.columnNamed)
      throw unsupported(
        `A filter through a relation to or from a view, as to ${entity.name},`,
        'Use db.query, and join it.',
      );
    if (this.has(alias)) throw mistake(`The alias "${alias}" is used twice`);
    this.aliases.set(alias, { entity, table });
    this.taken.add(alias);
    this.sources.push({ table: table.table.name, alias, join, on: on() });
  }
}
