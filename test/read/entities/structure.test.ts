import { expect } from 'chai';
import { Max, Min } from 'class-validator';
import * as orm from 'typeorm';
import {
  ChildEntity,
  Column,
  Entity,
  JoinColumn,
  ManyToOne,
  PrimaryColumn,
  PrimaryGeneratedColumn,
} from 'typeorm';
import { evaluatorOf } from '../../../src/model/evaluate/expression';
import { tableOf, type PlainRow } from '../../../src/model/schema';
import { readEntities, type Entities } from '../../../src/read/entities';
import { describeDatabases } from '../../support/databases';
import { column, dataOf, range, takes, warningsOf } from './support';

class Address {
  @Column() city!: string;
  @Column('int') @Min(1) @Max(50) floor!: number;
}

@Entity()
class Tag {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column({ unique: true }) name!: string;
}

@Entity()
@orm.Unique(['firstName', 'lastName'])
@orm.Index('by_name', ['lastName', 'firstName'], { unique: true })
@orm.Index('by_city', ['lastName', 'home.city'], { unique: true })
@orm.Check('score_range', 'score BETWEEN 0 AND 10')
@orm.Check("first_name NOT IN ('a', 'b')")
class Author {
  @PrimaryGeneratedColumn() id!: number;
  @Column() firstName!: string;
  @Column() lastName!: string;
  @Column('int') score!: number;
  @Column({ type: 'int', asExpression: 'score * 2', generatedType: 'STORED', nullable: true }) twice!: number;
  @Column(() => Address) home!: Address;
  @ManyToOne(() => Author) mentor!: orm.Relation<Author>;
  @orm.ManyToMany(() => Tag) @orm.JoinTable() tags!: Tag[];
  @orm.VirtualColumn({ query: () => 'SELECT 1' }) rank!: number;
  @orm.CreateDateColumn() createdAt!: Date;
  @orm.DeleteDateColumn() deletedAt!: Date;
  @orm.VersionColumn() version!: number;
}

@Entity()
class Book {
  @PrimaryColumn() authorId!: number;
  @PrimaryColumn() number!: number;
  @ManyToOne(() => Author) @JoinColumn({ name: 'author_id' }) author!: Author;
  @ManyToOne(() => Tag, { createForeignKeyConstraints: false, nullable: false }) shelf!: Tag;
}

@Entity()
class Cover {
  @PrimaryGeneratedColumn() id!: number;
  @orm.OneToOne(() => Book) @JoinColumn() book!: Book;
}

@orm.ViewEntity({ expression: 'SELECT id FROM app_tag' })
class TagView {
  @orm.ViewColumn() id!: string;
}

function tree(type: 'closure-table' | 'nested-set' | 'materialized-path') {
  @Entity(type.replace('-', '_'))
  @orm.Tree(type)
  class Node {
    @PrimaryGeneratedColumn() id!: number;
    @orm.TreeParent() parent!: orm.Relation<Node>;
    @orm.TreeChildren() children!: Node[];
  }
  return Node;
}

@Entity()
@orm.TableInheritance({ column: { type: 'varchar', name: 'kind' } })
class Content {
  @PrimaryGeneratedColumn() id!: number;
}

@ChildEntity()
class Photo extends Content {
  @Column('int') @Min(1) @Max(100) size!: number;
}

@ChildEntity('clip')
class Video extends Content {
  @Column('int') @Min(1) @Max(9000) size!: number;
  @Column('int', { nullable: true }) seconds!: number | null;
}

class SnakeCase extends orm.DefaultNamingStrategy {
  override columnName(property: string, custom: string, prefixes: string[]) {
    return super
      .columnName(property, custom, prefixes)
      .replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}

const Closure = tree('closure-table');
const setup = {
  entities: [
    Tag,
    Author,
    Book,
    Cover,
    TagView,
    Closure,
    tree('nested-set'),
    tree('materialized-path'),
    Content,
    Photo,
    Video,
  ],
  options: { entityPrefix: 'app_', namingStrategy: new SnakeCase() },
};

describeDatabases('tables and keys', {}, (database) => {
  // Only this driver creates generated columns in a way that both MySQL and MariaDB take.
  const options = { ...setup.options, ...(database.dialect === 'mysql' && { type: 'mariadb' }) };
  let dataSource: orm.DataSource;
  let entities: Entities;
  const table = (name: string) => tableOf(entities.schema, `app_${name}`);
  const keys = (name: string) =>
    table(name).foreignKeys.map((key) => `${key.columns.join()} > ${key.table}.${key.references.join()}`);
  before(async () => {
    dataSource = await database.scratch.open({ ...options, entities: setup.entities });
    entities = await readEntities(dataSource);
  });

  it('has a table for each entity and junction, and none for a view or a closure', () => {
    const names = 'author author_tags_tag book closure_table content cover materialized_path nested_set tag';
    expect([...entities.schema.keys()]).to.deep.equal(names.split(' ').map((name) => `app_${name}`));
    expect(entities.tableOf(dataSource.getMetadata(TagView))).to.equal(undefined);
    expect(entities.tableOf(dataSource.getMetadata(Closure).closureJunctionTable)).to.equal(undefined);
    expect(entities.tableOf(dataSource.getMetadata(Photo))?.metadata?.target).to.equal(Content);
  });

  it('names columns as the database does, embedded ones too, and leaves out virtual ones', () => {
    expect([...table('author').columns.keys()])
      .to.include.members(['first_name', 'home_city'])
      .and.not.include('rank');
    expect(range(column(entities, 'app_author', 'home_floor'))).to.deep.equal([1, 50]);
  });

  it('reads every kind of relation', () => {
    expect(keys('author')).to.deep.equal(['mentor_id > app_author.id']);
    expect(keys('author_tags_tag')).to.deep.equal(['author_id > app_author.id', 'tag_id > app_tag.id']);
    expect(keys('book')).to.deep.equal(['author_id > app_author.id', 'shelf_id > app_tag.id']);
    expect(table('book').primaryKey).to.deep.equal(['author_id', 'number']);
    expect(keys('cover')).to.deep.equal(['book_author_id,book_number > app_book.author_id,number']);
    expect(table('cover').uniques.map(({ columns }) => columns)).to.deep.equal([
      ['book_author_id', 'book_number'],
    ]);
  });

  it('lists each of several overlapping uniques once', () => {
    const uniques = table('author').uniques.map(({ columns }) => columns.toSorted().join());
    expect(uniques).to.deep.equal(['first_name,last_name', 'home_city,last_name']);
  });

  it('reads checks once, however the database respells them', () => {
    expect(table('author').checks).to.have.length(2);
    const rows: PlainRow[] = [{ score: 10 }, { score: 11 }, { first_name: 'b' }];
    expect(rows.map((row) => takes(entities, 'app_author', row))).to.deep.equal([true, false, false]);
  });

  it('leaves generated columns to the database, and knows what they compute', () => {
    const { derived, derivedAs } = column(entities, 'app_author', 'twice');
    const rows = new Map([['app_author', new Map([['score', 4n]])]]);
    expect(derived).to.equal(true);
    expect(
      evaluatorOf(derivedAs!)({ rows, inputs: new Map(), reading: { now: 0n, mode: 'strict' } }),
    ).to.equal(8n);
  });

  it("knows TypeORM's special columns", () => {
    expect(column(entities, 'app_author', 'created_at').default).to.equal('computed');
    expect(column(entities, 'app_author', 'version').default).to.deep.equal({ value: 1 });
    expect(column(entities, 'app_author', 'deleted_at').nullable).to.equal(true);
  });

  it('keeps trees free of cycles, and leaves their bookkeeping to the writer', () => {
    const trees = ['closure_table', 'nested_set', 'materialized_path'].map(table);
    const derived = trees.map(({ columns }) =>
      [...columns.values()].filter((each) => each.derived).map(({ name }) => name),
    );
    expect(trees.map(({ foreignKeys }) => foreignKeys.map((key) => key.acyclic))).to.deep.equal([
      [true],
      [true],
      [true],
    ]);
    expect(derived).to.deep.equal([[], ['nsleft', 'nsright'], ['mpath']]);
    expect(table('author').foreignKeys[0]?.acyclic).to.equal(undefined);
  });

  it('holds each class in a shared table to its own requirements', () => {
    const row = (kind: string, size: number | null) =>
      takes(entities, 'app_content', { kind, size, seconds: null });
    expect(column(entities, 'app_content', 'kind').oneOf).to.deep.equal(['Photo', 'clip', 'Content']);
    expect([row('Photo', 100), row('clip', 9000), row('Content', null)]).to.deep.equal([true, true, true]);
    expect([row('Photo', 101), row('Photo', null), row('clip', 0)]).to.deep.equal([false, false, false]);
  });

  it('gives the same schema whatever the order of entities, and before the tables exist', async () => {
    await dataSource.dropDatabase();
    const reversed = { ...options, entities: setup.entities.toReversed(), synchronize: false };
    const before = await readEntities(await database.scratch.open(reversed));
    expect(dataOf(before)).to.deep.equal(dataOf(entities));
    expect(warningsOf(before) + warningsOf(entities)).to.equal('');
  });
});

@Entity('invoice', { schema: 'billing' })
@orm.Index(['code'], { unique: true, where: '"voidedAt" IS NULL' })
@orm.Exclusion('no_overlap', 'USING gist (period WITH &&)')
class Invoice {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column() code!: string;
  @Column('date', { nullable: true }) voidedAt!: string | null;
  @Column('daterange') period!: string;
  @ManyToOne(() => Tag) tag!: Tag;
}

describeDatabases('schemas', { dialects: ['postgres'] }, (database) => {
  it("qualifies only tables outside the data source's own schema", async () => {
    await database.dataSource.query('CREATE SCHEMA billing; CREATE SCHEMA shop');
    const dataSource = await database.scratch.open({
      entities: [Invoice, Tag],
      schema: 'shop',
      synchronize: false,
    });
    const before = await readEntities(dataSource);
    await dataSource.synchronize();
    const after = await readEntities(dataSource);
    const paths = [...after.tables].map(([name, { path, exists }]) => [name, path, exists]);
    expect(paths).to.deep.equal([
      ['billing.invoice', 'billing.invoice', true],
      ['tag', 'shop.tag', true],
    ]);
    expect(tableOf(after.schema, 'billing.invoice').uniques.map(({ where }) => where?.kind)).to.deep.equal([
      'isNull',
    ]);
    expect(dataOf(after)).to.deep.equal(dataOf(before));
    expect(warningsOf(after)).to.equal(
      'Invoice: The exclusion constraint no_overlap is not modelled; the database has the last word',
    );
  });
});
