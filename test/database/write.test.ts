import { expect } from 'chai';
import * as orm from 'typeorm';
import { Column, Entity, ManyToOne, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';
import { Disagreement } from '../../src/database/disagreement';
import { commitGroup } from '../../src/database/seed';
import { rolledBack } from '../../src/database/transaction';
import { writeState } from '../../src/database/write';
import type { PlainRows } from '../../src/model/plan';
import { describeDatabases } from '../support/databases';
import { ADA, BO, Customer, Purchase, SHOP } from './shop';
import { clearState, failureOf, groupOf, runAll, suiteOf } from './support';

describeDatabases('writing keys', { entities: SHOP, fresh: true }, (database) => {
  const seed = async (group = ADA) => commitGroup(await suiteOf(database.dataSource), group, { reset: true });
  const nextId = async (manager = database.dataSource.manager) =>
    (await manager.save(Customer, { name: 'New' })).id;

  it('keeps solved keys, and gives the application a free one', async () => {
    await seed();
    expect(await database.dataSource.manager.find(Purchase, { relations: { customer: true } })).to.deep.equal(
      [{ id: 7, total: 30, customer: { id: 50, name: 'Ada' } }],
    );
    expect(await nextId()).to.equal(51);
  });

  it('never moves a counter back', async () => {
    await seed();
    await seed(BO);
    expect(await nextId()).to.equal(51);
  });

  it('keeps keys of zero and less', async () => {
    await seed(groupOf({ customer: [-4, 0].map((id) => ({ id, name: 'Low' })) }));
    const found = await database.dataSource.manager.find(Customer, { order: { id: 'ASC' } });
    expect(found.map(({ id }) => id)).to.deep.equal([-4, 0]);
  });

  it("works inside a caller's transaction, and goes with it", async () => {
    const suite = await suiteOf(database.dataSource);
    await database.dataSource.manager.save(Customer, { name: 'Mine' });
    await rolledBack(database.dataSource, async (runner) => {
      await clearState(runner, suite);
      await writeState(runner, suite, ADA.rows);
      expect(await runner.manager.find(Customer)).to.deep.equal([{ id: 50, name: 'Ada' }]);
      expect(await nextId(runner.manager)).to.equal(51);
    });
    expect(await database.dataSource.manager.find(Customer)).to.deep.equal([{ id: 1, name: 'Mine' }]);
    // InnoDB's counter is no part of a transaction.
    expect(await nextId()).to.equal(database.dialect === 'mysql' ? 52 : 2);
  });

  it('writes more values than one statement takes, and replaces them', async () => {
    await seed(
      groupOf({ customer: Array.from({ length: 17_000 }, (_, at) => ({ id: at + 1, name: `c${at}` })) }),
    );
    expect(await database.dataSource.manager.count(Customer)).to.equal(17_000);
    await failureOf(seed(groupOf({ purchase: ADA.rows.purchase ?? [] })));
    expect(await database.dataSource.manager.count(Customer)).to.equal(17_000);
    await seed(BO);
    expect(await database.dataSource.manager.count(Customer)).to.equal(1);
  });

  it('names the table whose rows the database rejects', async () => {
    const error = await failureOf(seed(groupOf({ purchase: ADA.rows.purchase ?? [] })));
    expect(error).to.be.instanceOf(Disagreement);
    expect(error.message).to.match(/rejected the rows of purchase: .*foreign key/i);
  });
});

@Entity({ schema: 'billing' })
class Invoice {
  @PrimaryGeneratedColumn('identity', { generatedIdentity: 'ALWAYS' }) id!: number;
  @Column() @orm.Generated('increment') number!: number;
}

describeDatabases('writing to a schema', { dialects: ['postgres'] }, (database) => {
  it('overrides an identity, and moves every sequence', async () => {
    await runAll(database.dataSource, 'CREATE SCHEMA billing');
    const source = await database.scratch.open({ entities: [Invoice] });
    await commitGroup(await suiteOf(source), groupOf({ 'billing.invoice': [{ id: 9, number: 400 }] }));
    expect(await source.query('INSERT INTO billing.invoice DEFAULT VALUES RETURNING *')).to.deep.equal([
      { id: 10, number: 401 },
    ]);
  });

  it("uses the data source's own schema for its tables and the ledger", async () => {
    await runAll(database.dataSource, 'CREATE SCHEMA tenant');
    const source = await database.scratch.open({ entities: SHOP, schema: 'tenant' });
    const suite = await suiteOf(source);
    await commitGroup(suite, ADA);
    await commitGroup(suite, BO);
    expect(await source.query('SELECT name FROM tenant.customer')).to.deep.equal([{ name: 'Bo' }]);
  });
});

class Address {
  @Column() postCode!: string;
}

@Entity()
class Label {
  @PrimaryColumn() name!: string;
}

@Entity()
@orm.TableInheritance({ column: { type: 'varchar', name: 'kind' } })
class Vehicle {
  @PrimaryGeneratedColumn() id!: number;
  @Column(() => Address) garage!: Address;
  @orm.ManyToMany(() => Label) @orm.JoinTable() labels!: Label[];
  @orm.DeleteDateColumn() deletedAt!: Date | null;
}

@orm.ChildEntity()
class Truck extends Vehicle {
  @Column('int') axles!: number;
}

@Entity()
class Permit {
  @PrimaryColumn() vehicleId!: number;
  @PrimaryColumn('int') year!: number;
  @ManyToOne(() => Vehicle) vehicle!: Vehicle;
  @Column({ type: 'int', insert: false, default: 0 }) fee!: number;
  @orm.CreateDateColumn() issuedAt!: Date;
}

@orm.ViewEntity({ expression: 'SELECT COUNT(*) AS total FROM app_permit' })
class Tally {
  @orm.ViewColumn() total!: number;
}

class Lowered extends orm.DefaultNamingStrategy {
  override columnName(property: string, custom: string, prefixes: string[]) {
    return [...prefixes, custom || property].join('_').toLowerCase();
  }
  override joinTableColumnName(table: string, property: string) {
    return `${table}${property}`;
  }
  override joinColumnName(relation: string, column: string) {
    return `${relation}${column}`;
  }
}

const options = { entityPrefix: 'app_', namingStrategy: new Lowered() };

describeDatabases(
  "writing TypeORM's mappings",
  { entities: [Label, Vehicle, Truck, Permit, Tally], options },
  (database) => {
    before(async () => {
      await runAll(
        database.dataSource,
        'CREATE TABLE depot (id int PRIMARY KEY, code varchar(9) NOT NULL)',
        `ALTER TABLE app_permit ADD doubled int GENERATED ALWAYS AS (fee * 2) ${database.dialect === 'postgres' ? 'STORED' : 'VIRTUAL'}`,
        'DROP TABLE app_vehicle_labels_label',
        `CREATE TABLE app_vehicle_labels_label (vehicleid int, labelname varchar(255),
        depot int NOT NULL, FOREIGN KEY (depot) REFERENCES depot (id))`,
      );
      const rows: PlainRows = {
        app_vehicle_labels_label: [{ vehicleid: 2, labelname: 'red', depot: 4 }],
        app_permit: [{ vehicleid: 2, year: 2030, fee: 21 }],
        app_vehicle: [
          { id: 1, kind: 'Vehicle', garage_postcode: 'A1', deletedat: '2024-01-01T00:00:00.000Z' },
          { id: 2, kind: 'Truck', garage_postcode: 'B2', axles: 3 },
        ],
        app_label: [{ name: 'red' }],
        depot: [{ id: 4, code: 'north' }],
      };
      await commitGroup(await suiteOf(database.dataSource), groupOf(rows));
    });

    it('writes children of one table, embeddeds, junctions and soft deletes', async () => {
      const { manager } = database.dataSource;
      const found = await manager.find(Vehicle, { relations: { labels: true } });
      expect(found).to.deep.equal([
        { id: 2, garage: { postCode: 'B2' }, axles: 3, labels: [{ name: 'red' }], deletedAt: null },
      ]);
      expect(found[0]).to.be.instanceOf(Truck);
      expect(await manager.count(Vehicle, { withDeleted: true })).to.equal(2);
    });

    it('leaves computed defaults, generated columns and views to the database', async () => {
      const { manager } = database.dataSource;
      const permit = await manager.findOneOrFail(Permit, {
        where: { year: 2030 },
        relations: { vehicle: true },
      });
      expect(permit.vehicle.id).to.equal(2);
      expect(permit.issuedAt).to.be.instanceOf(Date);
      expect(await manager.query('SELECT doubled FROM app_permit')).to.deep.equal([{ doubled: 42 }]);
      expect((await manager.find(Tally)).map(({ total }) => Number(total))).to.deep.equal([1]);
    });

    it('writes columns and tables that no entity declares', async () => {
      const sql = 'SELECT code FROM app_vehicle_labels_label l JOIN depot d ON d.id = l.depot';
      expect(await database.dataSource.query(sql)).to.deep.equal([{ code: 'north' }]);
    });
  },
);
