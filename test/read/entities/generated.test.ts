import { expect } from 'chai';
import { Column, Entity, IsNull, ManyToOne, MoreThan, Not, PrimaryColumn } from 'typeorm';
import { countHits, scopeOn } from '../../../src/model/evaluate/hits';
import { readState } from '../../../src/model/state';
import { readEntities } from '../../../src/read/entities';
import { readSelect } from '../../../src/read/sql';
import { describeDatabases } from '../../support/databases';
import { eachPath, Nothing } from '../scenarios/each-path';
import { readFlow } from '../scenarios/support';

const generated = { insert: false, update: false, nullable: true };

@Entity('line')
class Line {
  @PrimaryColumn('int') id!: number;
  @Column('varchar', { length: 10 }) slug!: string;
  @Column('int') price!: number;
  @Column('int', { nullable: true }) tip!: number | null;
  @Column('int', { nullable: true }) closed!: number | null;
  @Column('int', generated) total!: number;
  @Column('decimal', { ...generated, precision: 9, scale: 1 }) rounded!: string;
  @ManyToOne(() => Line) earlier!: Line | null;
}

const setup = { entities: [Line], options: { synchronize: false } };

describeDatabases('generated columns', setup, (database) => {
  before(() =>
    database.dataSource.query(`CREATE TABLE line (
      id int PRIMARY KEY, slug varchar(10) NOT NULL, price int NOT NULL CHECK (price BETWEEN 0 AND 99),
      tip int CHECK (tip BETWEEN 0 AND 99), closed int, ${database.dataSource.driver.escape('earlierId')} int,
      total int GENERATED ALWAYS AS (price + coalesce(tip, 0)) STORED,
      rounded decimal(9, 1) GENERATED ALWAYS AS (price * 1.19) STORED,
      live int GENERATED ALWAYS AS (CASE WHEN closed IS NULL THEN 1 END) STORED,
      CHECK (total > 120), UNIQUE (slug, live))`),
  );

  it('hold in searches, found rows, checks and uniques', async () => {
    await eachPath(
      database,
      Nothing,
      ({ db, guard }) => {
        db.count(Line, { slug: 'same' }, 3);
        db.some(Line, { slug: 'same', closed: IsNull() });
        db.one(Line, { total: 150 });
        const line = db.some(Line, { tip: Not(IsNull()) });
        guard(line.total, MoreThan(190));
        return { line, total: line.total };
      },
      async ({ outcome, manager }) => {
        expect(outcome.line.total).to.equal(outcome.total).and.be.above(190);
        expect(await manager.countBy(Line, { slug: 'same', closed: IsNull() })).to.equal(1);
      },
    );
  });

  it("are computed in a model file's searches", async () => {
    const { schema, dialect } = await readEntities(database.dataSource);
    const query = readSelect('SELECT * FROM line l WHERE l.total = 5', { schema, dialect }).queries[0]!;
    const line = [
      { id: 1, price: 5, tip: null },
      { id: 2, price: 2, tip: 3 },
      { id: 3, price: 5, tip: 1 },
    ];
    const state = readState({ line }, schema, 0n);
    expect(countHits(query, scopeOn(state, new Map(), { now: 0n, mode: 'strict' }))).to.equal(2);
  });

  it('are unsupported where the database rounds them, or a left join may find no row', async () => {
    const { model } = await readFlow(database.dataSource, ({ db }) => {
      if (db.exists(Line)) db.some(Line, { rounded: '1.2' });
      else db.some(Line, [{ earlier: { total: 0 } }, { price: 1 }]);
    });
    expect(model.cases.map((each) => each.unsupported?.cause)).to.deep.equal([
      'Using the computed column Line.rounded is not supported',
      'Using the computed column total behind a left join is not supported',
    ]);
  });
});

@Entity('seat')
class Seat {
  @PrimaryColumn('int') id!: number;
  @Column('int') hall!: number;
  @Column('int', { nullable: true }) place!: number | null;
}

for (const [index, dialects] of [
  ['(hall, coalesce(place, 0))', ['sqlite', 'postgres']],
  ['(hall, place) NULLS NOT DISTINCT', ['postgres']],
] as const) {
  describeDatabases(`a unique index on ${index}`, { entities: [Seat], dialects }, (database) => {
    it('allows one NULL in a hall', async () => {
      await database.dataSource.query(`CREATE UNIQUE INDEX one_seat ON seat ${index}`);
      await eachPath(
        database,
        Nothing,
        ({ db }) => {
          db.count(Seat, { hall: 1 }, 2);
          db.count(Seat, { place: IsNull() }, 2);
        },
        async ({ manager }) => expect(await manager.count(Seat)).to.equal(3),
      );
    });
  });
}
