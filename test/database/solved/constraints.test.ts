import { expect } from 'chai';
import { Column, Entity, ILike, IsNull, Not, PrimaryColumn, Raw } from 'typeorm';
import { seed, solve } from '../../../src';
import { eachPath, Nothing } from '../../read/scenarios/each-path';
import { scenarioOf } from '../../read/scenarios/support';
import { describeDatabases } from '../../support/databases';
import { dump, failureOf, runAll } from '../support';

@Entity('booking')
class Booking {
  @PrimaryColumn('int') id!: number;
  @Column('int') room!: number;
  @Column('int') slot!: number;
  @Column('int') guide!: number;
  @Column('varchar') status!: string;
  @Column('varchar') code!: string;
  @Column('date') starts!: string;
  @Column('date') ends!: string;
  @Column('varchar', { nullable: true }) card!: string | null;
  @Column('varchar', { nullable: true }) voucher!: string | null;
  @Column('date', { nullable: true }) paid!: string | null;
}

describeDatabases(
  'constraints in migrations',
  { entities: [Booking], options: { synchronize: false } },
  (database) => {
    const { dialect } = database;
    const pattern = {
      postgres: "~ '^[A-Z]{2}[0-9]+$'",
      mysql: "REGEXP '^[A-Z]{2}[0-9]+$'",
      sqlite: "LIKE 'AB%'",
    };
    before(() =>
      runAll(
        database.dataSource,
        `CREATE TABLE booking (
        id int PRIMARY KEY, room int NOT NULL, slot int NOT NULL, guide int NOT NULL,
        status varchar(9) NOT NULL, code varchar(20) NOT NULL, starts date NOT NULL, ends date NOT NULL,
        card varchar(20), voucher varchar(20), paid date,
        CHECK (room BETWEEN 1 AND 2), CHECK (slot >= 1 AND slot <= 2), CHECK (starts < ends),
        CHECK (status IN ('held', 'paid')), CHECK (status <> 'paid' OR paid IS NOT NULL),
        CHECK ((card IS NULL) <> (voucher IS NULL)),
        CHECK (${dialect === 'sqlite' ? 'length' : 'char_length'}(code) = 7), CHECK (code ${pattern[dialect]}),
        CONSTRAINT not_that_guide CHECK (guide & 255 <> 77),
        UNIQUE (room, slot), UNIQUE (slot, guide))`,
        ...(dialect === 'mysql' ? [] : ['CREATE UNIQUE INDEX one_hold ON booking (room) WHERE paid IS NULL']),
      ),
    );

    it('hold in a state that fills the uniques to the brim', () =>
      eachPath(
        database,
        Nothing,
        ({ db }) => {
          db.count(Booking, {}, 4);
          db.count(Booking, { status: 'paid', voucher: IsNull() }, 2);
          db.count(Booking, { paid: IsNull(), card: IsNull() }, 2);
        },
        async ({ manager }) => {
          const places = (await manager.find(Booking)).map(({ room, slot }) => `${room}.${slot}`);
          expect(places).to.have.members(['1.1', '1.2', '2.1', '2.2']);
        },
      ));

    it('make a case that needs one row more infeasible', async () => {
      const scenario = scenarioOf('case', ({ db }) => db.count(Booking, {}, 5));
      const { unsolved } = await solve(database.dataSource, { scenarios: [scenario] });
      expect(unsolved.map(({ reason }) => reason)).to.deep.equal(['infeasible']);
    });

    it('have the last word where they are not modelled, and the error names them', async () => {
      const scenarios = [scenarioOf('case', ({ db }) => db.one(Booking, { guide: 77 }))];
      const { warnings } = await solve(database.dataSource, { scenarios });
      expect(warnings.map(({ cause }) => cause).join()).to.contain('not_that_guide');
      expect((await failureOf(seed(database.dataSource, { scenarios }))).message).to.contain(
        'not_that_guide',
      );
      expect((await dump(database.dataSource)).booking).to.deep.equal([]);
    });
  },
);

const COLLATIONS = {
  sqlite: { exact: 'BINARY', caseless: 'NOCASE' },
  postgres: { exact: '"C"', caseless: 'caseless' },
  mysql: { exact: 'utf8mb4_bin', caseless: 'utf8mb4_general_ci' },
};

@Entity('handle')
class Handle {
  @PrimaryColumn('int') id!: number;
  @Column('varchar') exact!: string;
  @Column('varchar') caseless!: string;
}

describeDatabases(
  "the database's collations",
  { entities: [Handle], options: { synchronize: false } },
  (database) => {
    const { exact, caseless } = COLLATIONS[database.dialect];
    const icu =
      "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)";
    before(() =>
      runAll(
        database.dataSource,
        ...(database.dialect === 'postgres' ? [icu] : []),
        `CREATE TABLE handle (id int PRIMARY KEY,
        exact varchar(9) COLLATE ${exact} NOT NULL UNIQUE, caseless varchar(9) COLLATE ${caseless} NOT NULL UNIQUE)`,
      ),
    );

    it('decide which spellings are the same', () =>
      eachPath(
        database,
        Nothing,
        ({ db }) => {
          db.one(Handle, { exact: 'ada', caseless: 'BOB' });
          db.one(Handle, { exact: 'Ada' });
          db.one(Handle, { exact: 'ada', caseless: 'bob' });
        },
        async ({ manager }) => expect(await manager.count(Handle)).to.equal(2),
      ));

    it('make a case infeasible that needs two spellings under one unique', async () => {
      const scenario = scenarioOf('case', ({ db }) => {
        db.one(Handle, { id: 1, caseless: 'bob' });
        db.one(Handle, { id: 2, caseless: 'BOB' });
      });
      const { unsolved } = await solve(database.dataSource, { scenarios: [scenario] });
      expect(unsolved.map(({ reason }) => reason)).to.deep.equal(['infeasible']);
    });

    it('hold under ILike, LOWER, UPPER and LENGTH', () =>
      eachPath(
        database,
        Nothing,
        ({ db }) => {
          db.count(Handle, { exact: Raw((name) => `LOWER(${name}) = 'eve' AND UPPER(${name}) <> 'ED'`) }, 2);
          db.one(Handle, { exact: Raw((name) => `LENGTH(${name}) = 8`) });
          db.none(Handle, { exact: Not(ILike('E%')) });
        },
        async ({ manager }) => {
          const names = (await manager.find(Handle)).map((each) => each.exact.toLowerCase());
          expect(names.filter((name) => name === 'eve')).to.have.length(2);
          expect(names.filter((name) => /^e.{7}$/.test(name))).to.have.length(1);
        },
      ));
  },
);
