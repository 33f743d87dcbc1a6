import { expect } from 'chai';
import * as v from 'class-validator';
import * as orm from 'typeorm';
import { Column, Entity, ManyToOne, MoreThan, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';
import { Case, Scenario, seed, type Path } from '../../../src';
import { describeDatabases } from '../../support/databases';

const cents = { to: (amount: number) => Math.round(amount * 100), from: (stored: number) => stored / 100 };
const sealed = {
  to: (text: string) => `v1:${Buffer.from(text).toString('hex')}`,
  from: (stored: string) => Buffer.from(/^v1:(.*)/.exec(stored)![1]!, 'hex').toString(),
};

@Entity('currency')
class Currency {
  @PrimaryColumn({ length: 3 }) code!: string;
}

@Entity('payment')
@orm.TableInheritance({ column: { type: 'varchar', name: 'kind' } })
class Payment {
  @PrimaryGeneratedColumn('uuid') @v.IsUUID('4') id!: string;
  @Column('int', { transformer: cents }) @v.Min(5) @v.Max(6) amount!: number;
  @Column('varchar', { transformer: sealed }) @v.IsEmail() payer!: string;
  @Column('varchar', { nullable: true }) @v.Matches(/^[A-Z]{2}-\d{4}$/) reference!: string;
  @Column('simple-array') @v.ArrayMinSize(2) @v.IsIn(['a', 'b'], { each: true }) tags!: string[];
  @Column() @v.MaxDate(() => new Date()) paidAt!: Date;
  @ManyToOne(() => Currency, { nullable: false }) currency!: Currency;
}

@orm.ChildEntity()
class Card extends Payment {
  @Column('int') @v.Min(1) @v.Max(3) instalments!: number;
  @Column() @v.IsCreditCard() number!: string;
}

@orm.ChildEntity()
class Loan extends Payment {
  @Column('int') @v.Min(12) @v.Max(60) instalments!: number;
}

@Scenario()
class Payments {
  @Case()
  several({ db }: Path) {
    db.count(Card, {}, 3);
    db.count(Loan, { amount: MoreThan(5.5) }, 2);
  }
}

describeDatabases('seeding what was read', { entities: [Currency, Payment, Card, Loan] }, (database) => {
  it('gives entities that pass class-validator and what only the database demands', async () => {
    const { dataSource } = database;
    await dataSource.query("INSERT INTO currency VALUES ('EUR')");
    await dataSource.query(
      'CREATE TABLE tenant (id int PRIMARY KEY, seats int NOT NULL CHECK (seats > 900))',
    );
    const key = database.dialect === 'mysql' ? ', ADD FOREIGN KEY (tenant_id)' : '';
    await dataSource.query(
      `ALTER TABLE payment ADD tenant_id int CHECK (tenant_id IS NOT NULL) ${key} REFERENCES tenant (id)`,
    );

    const { unsolved, warnings } = await seed(dataSource, { scenarios: [Payments], keep: ['currency'] });
    const payments = await dataSource.manager.find(Payment, { relations: { currency: true } });
    expect([...unsolved, ...warnings]).to.deep.equal([]);
    expect(payments.map(({ currency }) => currency.code)).to.deep.equal(Array(5).fill('EUR'));
    expect(payments.flatMap((payment) => v.validateSync(payment)).map(String)).to.deep.equal([]);
    expect(await dataSource.query('SELECT id FROM tenant')).to.have.length(1);
  });
});

@Entity('ticket')
class Ticket {
  @PrimaryColumn('varchar', { length: 20 }) id!: string;
  @Column('uuid') holder!: string;
  @Column('enum', { enum: ['old'] }) state!: string;
}

@Scenario()
class Tickets {
  @Case()
  any({ db }: Path) {
    db.one(Ticket);
  }
}

describeDatabases(
  'an entity whose types a migration has replaced',
  { entities: [Ticket], options: { synchronize: false }, dialects: ['postgres', 'mysql'] },
  (database) => {
    it('gets values of the real types', async () => {
      const { dataSource, dialect } = database;
      if (dialect === 'postgres') await dataSource.query("CREATE TYPE state AS ENUM ('new')");
      const [key, state] = dialect === 'postgres' ? ['uuid', 'state'] : ['varchar(20)', "enum('new')"];
      await dataSource.query(
        `CREATE TABLE ticket (id ${key} PRIMARY KEY, holder varchar(8) NOT NULL, state ${state} NOT NULL)`,
      );
      await seed(dataSource, { scenarios: [Tickets] });
      expect((await dataSource.manager.find(Ticket)).map((ticket) => ticket.state)).to.deep.equal(['new']);
    });
  },
);

@Entity('folder')
@orm.Tree('materialized-path')
class Folder {
  @PrimaryColumn('int') id!: number;
  @Column('int') parent_id!: number;
  @Column('int') size!: number;
  @orm.TreeParent() @orm.JoinColumn({ name: 'parent_id' }) parent!: Folder;
}

@Scenario()
class Folders {
  @Case()
  unmeasured({ db }: Path) {
    db.one(Folder, { size: orm.IsNull() });
  }
}

const unsynchronized = { entities: [Folder], options: { synchronize: false } };

describeDatabases('an entity that omits the nullable of its migration', unsynchronized, (database) => {
  it("gets NULL in a tree's parent, and where the config allows it", async () => {
    const { dataSource } = database;
    await dataSource.query('CREATE TABLE folder (id int PRIMARY KEY, parent_id int, size int, mpath text)');
    await seed(dataSource, { scenarios: [Folders], columns: { 'Folder.size': { nullable: true } } });
    expect(await dataSource.query('SELECT parent_id, size FROM folder')).to.deep.equal([
      { parent_id: null, size: null },
    ]);
  });
});
