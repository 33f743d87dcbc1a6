import { expect } from 'chai';
import {
  AfterInsert,
  BeforeInsert,
  Column,
  Entity,
  EventSubscriber,
  PrimaryGeneratedColumn,
  type InsertEvent,
} from 'typeorm';
import { commitGroup } from '../../src/database/seed';
import { describeDatabases } from '../support/databases';
import { groupOf, suiteOf } from './support';

const heard: string[] = [];

@Entity()
class Login {
  @PrimaryGeneratedColumn() id!: number;
  @Column() password!: string;
  @Column('int', { transformer: { to: (value: number) => value * 10, from: (value: number) => value / 10 } })
  score!: number;

  @BeforeInsert() hash() {
    heard.push(`before ${this.score}`);
    this.password = `hashed ${this.password}`;
  }

  @AfterInsert() greet() {
    heard.push(`after ${this.id}`);
  }
}

@EventSubscriber()
class Watcher {
  afterInsert({ metadata }: InsertEvent<unknown>) {
    heard.push(`subscriber ${metadata.name}`);
  }
}

describeDatabases('listeners', { entities: [Login], options: { subscribers: [Watcher] } }, (database) => {
  const seed = async (listeners?: boolean) => {
    heard.length = 0;
    const group = groupOf({ login: [{ id: 8, password: 'secret', score: 50 }] });
    await commitGroup(await suiteOf(database.dataSource), group, { listeners });
    return database.dataSource.manager.find(Login);
  };

  it('do not run by default', async () => {
    expect(await seed()).to.deep.equal([{ id: 8, password: 'secret', score: 5 }]);
    expect(heard).to.deep.equal([]);
  });

  it('see entities when asked for, and their changes are stored', async () => {
    expect(await seed(true)).to.deep.equal([{ id: 8, password: 'hashed secret', score: 5 }]);
    expect(heard).to.deep.equal(['before 5', 'after 8', 'subscriber Login']);
  });
});

class Address {
  @Column() city: string;
  constructor({ city }: { city: string }) {
    this.city = city;
  }
}

class Named {
  @PrimaryGeneratedColumn() id!: number;
  @Column() name: string;
  constructor({ name }: { name: string }) {
    this.name = name;
  }

  @BeforeInsert() shout() {
    this.name = this.name.toUpperCase();
  }
}

@Entity()
class Mill extends Named {}

@Entity()
class Inn extends Named {
  @Column(() => Address) address: Address;
  constructor(name: string, city: string) {
    super({ name: name.trim() });
    this.address = new Address({ city });
  }
}

const skipping = { entities: [Mill, Inn], options: { entitySkipConstructor: true } };

describeDatabases('listeners with entitySkipConstructor', skipping, (database) => {
  it('see entities whose constructors, own or inherited, need arguments', async () => {
    const group = groupOf({
      mill: [{ id: 1, name: 'old' }],
      inn: [{ id: 2, name: 'bell', addressCity: 'Bath' }],
    });
    await commitGroup(await suiteOf(database.dataSource), group, { listeners: true });
    const { manager } = database.dataSource;
    expect(await manager.find(Mill)).to.deep.equal([{ id: 1, name: 'OLD' }]);
    expect(await manager.find(Inn)).to.deep.equal([{ id: 2, name: 'BELL', address: { city: 'Bath' } }]);
  });
});
