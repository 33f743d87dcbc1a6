import { expect } from 'chai';
import { Check, Column, DataSource, Entity, JoinColumn, ManyToOne, PrimaryColumn } from 'typeorm';
import { tableOf } from '../../../src/model/schema';
import { emptyState } from '../../../src/model/state';
import { readEntities, type Entities } from '../../../src/read/entities';
import { describeDatabases } from '../../support/databases';
import { column, holds, problemsOf, range, takes, warningsOf } from './support';

@Entity('shop')
@Check('enough_staff', 'staff >= 1')
class Shop {
  @PrimaryColumn() id!: number;
  @Column('varchar', { nullable: true }) name!: string | null;
  @Column('int') staff!: number;
  @Column('decimal', { precision: 10, scale: 4 }) rent!: string;
  @Column('varchar') state!: string;
  @Column('varchar') country!: string;
  @Column('varchar') slug!: string;
  @Column('date', { nullable: true, name: 'closed_on' }) closedOn!: string | null;
}

@Entity('country')
class Country {
  @PrimaryColumn({ length: 2 }) code!: string;
  @Column('double precision') vat!: number;
  @Column('date') joined!: string;
  @Column() member!: boolean;
  @Column('simple-json') extra!: object;
}

@Entity('draft')
class Draft {
  @PrimaryColumn() id!: number;
}

const COMMON = [
  'CREATE TABLE region (id int PRIMARY KEY)',
  'CREATE TABLE tenant (id int PRIMARY KEY, region_id int NOT NULL, FOREIGN KEY (region_id) REFERENCES region (id))',
  'CREATE TABLE unrelated (id int PRIMARY KEY)',
  `CREATE TABLE country (
    code varchar(2) PRIMARY KEY, vat double precision NOT NULL, joined date NOT NULL, member boolean NOT NULL, extra text NOT NULL)`,
  `INSERT INTO country VALUES ('fr', 0.123456, '1958-01-01', true, '{"a":1}'), ('de', 19, '2020-02-29', false, '[]')`,
  'INSERT INTO region VALUES (1)',
  'INSERT INTO tenant VALUES (7, 1)',
  `CREATE TABLE shop (
    id int PRIMARY KEY,
    name varchar(12) NOT NULL, -- a comment, with CHECK (nothing)
    staff smallint NOT NULL,
    rent decimal(5, 2) NOT NULL DEFAULT 9.5 CHECK (rent > 0),
    state varchar(10) NOT NULL DEFAULT 'it''s, (new',
    country varchar(2) NOT NULL,
    slug varchar(30) NOT NULL,
    closed_on date,
    tenant_id int NOT NULL,
    note varchar(5),
    CONSTRAINT enough_staff CHECK (staff >= 2),
    CONSTRAINT closing CHECK (state <> 'closed' OR closed_on IS NOT NULL),
    CONSTRAINT known_state CHECK (state IN ('open', 'closed', 'it''s, (new')),
    CONSTRAINT one_of_two CHECK ((note IS NULL) <> (closed_on IS NULL)),
    CONSTRAINT odd CHECK (replace(name, 'a', 'b') <> 'x'),
    CONSTRAINT one_name UNIQUE (tenant_id, name),
    FOREIGN KEY (tenant_id) REFERENCES tenant (id),
    FOREIGN KEY (country) REFERENCES country (code))`,
];

const PARTIAL = [
  'CREATE UNIQUE INDEX open_slug ON shop (slug) WHERE closed_on IS NULL',
  'CREATE UNIQUE INDEX any_case ON shop (lower(name))',
];

const BY_DIALECT = {
  sqlite: PARTIAL,
  postgres: [
    ...PARTIAL,
    "ALTER TABLE shop ADD CHECK (slug ~ '^[[:lower:]]+(-\\d)?$')",
    "CREATE TYPE mood AS ENUM ('calm', 'busy')",
    'CREATE DOMAIN percent AS int NOT NULL CHECK (VALUE <= 100)',
    'ALTER TABLE shop ADD mood mood NOT NULL, ADD share percent',
  ],
  mysql: [
    'CREATE UNIQUE INDEX any_case ON shop (name(3))',
    "ALTER TABLE shop ADD CHECK (slug REGEXP '^[[:lower:]]+(-\\\\d)?$')",
    "ALTER TABLE shop ADD mood enum('calm', 'busy') NOT NULL, ADD share int NOT NULL CHECK (share <= 100)",
  ],
};

const setup = { entities: [Shop, Country, Draft], options: { synchronize: false } };

describeDatabases('what only migrations say', setup, (database) => {
  const { dialect } = database;
  let entities: Entities;
  const field = (name: string) => column(entities, 'shop', name);
  const shop = () => tableOf(entities.schema, 'shop');
  before(async () => {
    for (const sql of [...COMMON, ...BY_DIALECT[dialect]]) await database.dataSource.query(sql);
    entities = await readEntities(database.dataSource);
  });

  it('takes real lengths, precisions, NOT NULLs and defaults', () => {
    expect(range(field('name'))).to.deep.equal([0, 12]);
    expect(range(field('staff'))).to.deep.equal([-32768, 32767]);
    expect(range(field('rent'))).to.deep.equal(['-999.99', '999.99']);
    expect(field('name').nullable).to.equal(false);
    expect([field('rent').default, field('state').default]).to.deep.equal([
      { value: '9.50' },
      { value: "it's, (new" },
    ]);
  });

  it('takes checks, even one that a migration tightened under the same name', () => {
    const open = { state: 'open', closed_on: null, note: 'x', staff: 2, rent: 1 };
    const faults = [{ staff: 1 }, { rent: 0 }, { state: 'closed' }, { state: 'lost' }, { note: null }];
    expect(takes(entities, 'shop', open)).to.equal(true);
    expect(faults.filter((fault) => takes(entities, 'shop', { ...open, ...fault }))).to.deep.equal([]);
  });

  it('takes uniques, partial ones too', () => {
    const uniques = shop().uniques.map(
      ({ columns, where }) => `${columns.toSorted().join()}${where ? ' partly' : ''}`,
    );
    expect(uniques).to.have.members([
      'name',
      'name,tenant_id',
      ...(dialect === 'mysql' ? [] : ['slug partly']),
    ]);
  });

  it('adds the columns and the parents that no entity declares, and no other table', () => {
    expect([...entities.schema.keys()]).to.deep.equal(['country', 'draft', 'region', 'shop', 'tenant']);
    expect(shop().foreignKeys.map(({ table }) => table)).to.deep.equal(['country', 'tenant']);
    expect(field('tenant_id').nullable).to.equal(false);
    expect(entities.tables.get('shop')?.columns.get('tenant_id')?.metadata).to.equal(undefined);
    expect(tableOf(entities.schema, 'tenant').primaryKey).to.deep.equal(['id']);
  });

  it('names what it cannot model, and an entity with no table', () => {
    expect(entities.warnings).to.have.length(3);
    expect(warningsOf(entities))
      .to.match(/The check odd \(.*replace.*\) is not modelled/i)
      .and.include('The unique index any_case compares')
      .and.include('Draft: The database has no table draft');
    expect(entities.tables.get('draft')?.exists).to.equal(false);
  });

  if (dialect !== 'sqlite') {
    it('takes enums, domains and regular expressions', () => {
      expect(field('mood').oneOf).to.deep.equal(['calm', 'busy']);
      expect([100, 101, null].map((share) => takes(entities, 'shop', { share, note: 'x' }))).to.deep.equal([
        true,
        false,
        false,
      ]);
      expect(['ab-1', 'ab-', '1'].map((slug) => holds(field('slug'), slug))).to.deep.equal([
        true,
        false,
        false,
      ]);
    });
  }

  it('reads the rows of kept tables exactly, by entity or table name', async () => {
    const { schema } = await readEntities(database.dataSource, { keep: ['Country', 'tenant', 'region'] });
    expect(tableOf(schema, 'country').kept).to.deep.equal([
      { code: 'de', vat: '19.0000', joined: '2020-02-29', member: false, extra: [] },
      { code: 'fr', vat: '0.123456', joined: '1958-01-01', member: true, extra: { a: 1 } },
    ]);
    expect(tableOf(schema, 'tenant').kept).to.deep.equal([{ id: 7, region_id: 1 }]);
    expect(emptyState(schema).get('country')?.[1]?.get('vat')).to.equal(123_456n);
  });

  it('refuses an unknown kept table, and one whose rows refer to a table that is not kept', async () => {
    expect(await problemsOf(readEntities(database.dataSource, { keep: ['contry', 'tenant'] }))).to.deep.equal(
      [
        'keep: There is no table or entity "contry"\n  Did you mean "Country"?',
        'keep: Rows of the kept table tenant refer to region, which is not kept\n  Add "region" to keep.',
      ],
    );
  });

  it('only selects, in a number of queries that does not grow with the tables', async () => {
    const queries: string[] = [];
    const { logger } = database.dataSource;
    logger.logQuery = (query) => void queries.push(query.trim());
    await readEntities(database.dataSource);
    const count = queries.length;
    expect(queries.filter((query) => !/^(SELECT|WITH|SHOW) /.test(query.replace(/\s/, ' ')))).to.deep.equal(
      [],
    );
    await database.dataSource.query('CREATE TABLE draft (id int PRIMARY KEY)');
    await readEntities(database.dataSource);
    expect(queries).to.have.length(2 * count + 1);
  });
});

@Entity('team')
class Team {
  @PrimaryColumn('int', { default: () => 'random()' }) id!: number;
  @Column('int') leaderId!: number;
  @ManyToOne(() => Draft, { createForeignKeyConstraints: false }) @JoinColumn({ name: 'id' }) draft!: Draft;
}

describeDatabases(
  'a database that is spelled differently',
  { entities: [Team, Draft], options: { synchronize: false }, dialects: ['sqlite', 'mysql'] },
  (database) => {
    it('matches names in any letter case', async () => {
      await database.dataSource.query('CREATE TABLE DRAFT (ID int PRIMARY KEY)');
      await database.dataSource.query(
        'CREATE TABLE team (Id int PRIMARY KEY, LEADERID int UNIQUE, FOREIGN KEY (leaderid) REFERENCES DRAFT (id))',
      );
      const { schema, warnings } = await readEntities(database.dataSource);
      const { columns, uniques, foreignKeys } = tableOf(schema, 'team');
      expect([...schema.keys(), ...columns.keys()]).to.deep.equal(['draft', 'team', 'id', 'leaderId']);
      expect(uniques.map((unique) => unique.columns)).to.deep.equal([['leaderId']]);
      expect(foreignKeys.at(-1)).to.deep.include({
        columns: ['leaderId'],
        table: 'draft',
        references: ['id'],
      });
      expect(warnings).to.deep.equal([]);
    });
  },
);

describeDatabases(
  'a real type of another kind',
  { entities: [Team, Draft], options: { synchronize: false }, dialects: ['postgres'] },
  (database) => {
    it('wins, and a reference that cannot hold is named', async () => {
      await database.dataSource.query(`
      CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
      CREATE TABLE draft (id int PRIMARY KEY);
      CREATE TABLE team (id text COLLATE loose PRIMARY KEY DEFAULT now(), "leaderId" date)`);
      const entities = await readEntities(database.dataSource);
      expect(column(entities, 'team', 'leaderId').domain.kind).to.equal('date');
      expect(column(entities, 'team', 'id').domain).to.include({ collation: 'ai_ci' });
      expect(column(entities, 'team', 'id').default).to.equal(undefined);
      expect(warningsOf(entities)).to.include(
        'The reference from team (id) to draft is not modelled: the columns differ in type',
      );
    });
  },
);

describe('another driver', () => {
  it('is refused by name', async () => {
    const dataSource = { options: { type: 'mssql' } } as DataSource;
    const [problem] = await problemsOf(readEntities(dataSource));
    expect(problem).to.include('"mssql" driver is not supported').and.include('postgres, mysql');
  });
});
