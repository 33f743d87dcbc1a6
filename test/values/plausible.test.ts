import { expect } from 'chai';
import * as orm from 'typeorm';
import { Column, Entity, IsNull, LessThan, MoreThan, Not, PrimaryGeneratedColumn } from 'typeorm';
import { seeded } from '../read/entities/seeded';
import type { Body } from '../read/scenarios/support';
import { describeDatabases } from '../support/databases';

@Entity()
class Ticket {
  @orm.PrimaryColumn('varchar') code!: string;
  @Column('int') @orm.Generated('increment') @orm.Index({ unique: false }) priority!: number;
}

describeDatabases(
  'an increment that is no key',
  { entities: [Ticket], dialects: ['postgres'] },
  (database) => {
    const cases: Record<string, [Body, number]> = {
      'is filled': [({ db }) => db.count(Ticket, {}, 600), 600],
      'is solved': [({ db }) => db.count(Ticket, { priority: MoreThan(5) }, 40), 40],
      'has an upper bound': [({ db }) => db.count(Ticket, { priority: LessThan(5) }, 4), 4],
    };
    for (const [title, [body, rows]] of Object.entries(cases)) {
      it(`repeats no value when it ${title}`, async () => {
        await seeded(database.dataSource, body);
        const tickets = await database.dataSource.manager.find(Ticket);
        expect(new Set(tickets.map(({ priority }) => priority)).size).to.equal(rows);
      });
    }

    it('repeats one where a case asks for that', async () => {
      await seeded(database.dataSource, ({ db }) => db.count(Ticket, { priority: 7 }, 2));
      expect(await database.dataSource.manager.countBy(Ticket, { priority: 7 })).to.equal(2);
    });
  },
);

@Entity()
class Stamped {
  @PrimaryGeneratedColumn() id!: number;
  @orm.CreateDateColumn({ name: 'born' }) createdAt!: Date;
  @orm.UpdateDateColumn({ name: 'touched' }) updatedAt!: Date;
  @orm.DeleteDateColumn({ name: 'gone' }) deletedAt!: Date | null;
}

@Entity()
class Named {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ name: 'created_at' }) createdAt!: Date;
  @Column({ name: 'updated_at' }) updatedAt!: Date;
  @Column({ name: 'deleted_at', nullable: true }) deletedAt!: Date;
}

describeDatabases(
  "a row's times",
  { entities: [Stamped, Named], dialects: ['sqlite', 'mysql'] },
  (database) => {
    type Where = (path: Parameters<Body>[0]) => object;
    const cases: Record<string, Where> = {
      'it is created late': () => ({ createdAt: MoreThan(new Date('2035-01-01')) }),
      'it is updated early': () => ({ updatedAt: LessThan(new Date('2015-01-01')) }),
      'it is deleted': () => ({ deletedAt: Not(IsNull()) }),
      'it was deleted long ago': ({ now }) => ({ deletedAt: LessThan(now.minus({ days: 5000 })) }),
      'both are bounded': () => ({
        createdAt: MoreThan(new Date('2030-01-01')),
        updatedAt: MoreThan(new Date('2001-01-01')),
      }),
    };
    for (const [title, where] of Object.entries(cases)) {
      it(`begin with its creation when ${title}`, async () => {
        await seeded(database.dataSource, (path) => {
          for (const entity of [Stamped, Named])
            path.db.count<object>(entity, { where: where(path), withDeleted: true }, 2);
        });
        for (const entity of [Stamped, Named]) {
          const rows = await database.dataSource.manager.find<Stamped>(entity, { withDeleted: true });
          expect(rows).to.have.length(2);
          for (const { createdAt, updatedAt, deletedAt } of rows) {
            expect(updatedAt).to.be.at.least(createdAt);
            expect(deletedAt ?? createdAt).to.be.at.least(createdAt);
          }
        }
      });
    }

    it('begin with its creation when that is fixed, and another row was updated long ago', async () => {
      const createdAt = MoreThan(new Date('2024-01-01'));
      await seeded(database.dataSource, ({ db, now }) => {
        db.count(Named, {}, 4);
        db.count(Named, { createdAt }, 1);
        db.count(Named, { updatedAt: LessThan(now.minus({ days: 4000 })) }, MoreThan(0));
      });
      const rows = await database.dataSource.manager.find(Named);
      expect(rows.filter((row) => row.updatedAt < row.createdAt)).to.deep.equal([]);
    });

    it('are out of order where a case asks for that', async () => {
      const where = {
        createdAt: MoreThan(new Date('2030-01-01')),
        updatedAt: LessThan(new Date('2020-01-01')),
      };
      await seeded(database.dataSource, ({ db }) => db.one(Named, where));
      expect(await database.dataSource.manager.countBy(Named, where)).to.equal(1);
    });
  },
);

const lookUp = (table: Record<string, string>, stored: (code: string) => unknown) => ({
  to: (name: string) =>
    Object.entries(table).flatMap(([code, each]) => (each === name ? [stored(code)] : []))[0],
  from: (code: string) => table[code],
});

@Entity()
class Parcel {
  @PrimaryGeneratedColumn() id!: number;
  @Column('int', { transformer: lookUp({ 0: 'small', 10: 'large' }, Number) }) size!: string;
  @Column('varchar', { transformer: lookUp({ A: 'air', S: 'sea' }, String) }) route!: string;
  @Column('varchar', { transformer: { to: (text: string) => text, from: () => undefined } }) secret!: string;
}

describeDatabases(
  'a required property behind a transformer',
  { entities: [Parcel], dialects: ['sqlite'] },
  (database) => {
    it('loads with a value, or is named in a warning', async () => {
      const { warnings } = await seeded(database.dataSource, ({ db }) => {
        db.count(Parcel, {}, 12);
        db.count(Parcel, { size: Not('small') }, 2);
      });
      const parcels = await database.dataSource.manager.find(Parcel);
      expect([...new Set(parcels.map(({ size }) => size))]).to.have.members(['small', 'large']);
      expect([...new Set(parcels.map(({ route }) => route))]).to.have.members(['air', 'sea']);
      expect(warnings).to.match(/^Parcel.secret: Its transformer gave no value[^\n]*\n[^\n]*$/);
    });
  },
);
