import { expect } from 'chai';
import { IsIP, IsUUID } from 'class-validator';
import { Column, Entity, In, JoinColumn, ManyToOne, Not, PrimaryColumn } from 'typeorm';
import { commitGroup } from '../../../src/database/seed';
import type { DialectName } from '../../../src/model/semantics';
import { solve } from '../../../src/solve/solve';
import { seeded } from '../../read/entities/seeded';
import { eachPath, Nothing } from '../../read/scenarios/each-path';
import { readFlow } from '../../read/scenarios/support';
import { describeDatabases } from '../../support/databases';
import { counting, suiteOf } from '../support';

const uuid = {
  to: (text?: string) => (typeof text === 'string' ? Buffer.from(text.replaceAll('-', ''), 'hex') : text),
  from: (bytes: Uint8Array | null) =>
    bytes &&
    Buffer.from(bytes)
      .toString('hex')
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
};
const text = {
  to: (value: string) => Buffer.from(value),
  from: (bytes: Uint8Array) => Buffer.from(bytes).toString(),
};
const octets = {
  to: (address?: string) => address && Buffer.from(address.split('.').map(Number)),
  from: (bytes: Uint8Array | null) => bytes && [...bytes].join('.'),
};
const int64 = {
  to: (value: bigint) => Buffer.from(value.toString(16).padStart(16, '0'), 'hex'),
  from: (bytes: Uint8Array) => Buffer.from(bytes).readBigUInt64BE(),
};
const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex');

const MAIN = '11111111-2222-4333-8444-555555555555';
const TOKEN = Buffer.from([0, 39, 92, 255]);

class Request {
  id!: string;
  other!: string;
  token!: Buffer;
  slug!: string;
}

class Validated {
  @IsUUID('4') id!: string;
  @IsIP(4) address!: string;
}

function entitiesFor(dialect: DialectName) {
  const own = { sqlite: 'blob', postgres: 'bytea', mysql: undefined } as const;
  const fixed = own[dialect] ? { type: own[dialect] } : ({ type: 'binary', length: 16 } as const);
  const varying = own[dialect] ? { type: own[dialect] } : ({ type: 'varbinary', length: 40 } as const);

  @Entity()
  class Shop {
    @PrimaryColumn({ ...fixed, transformer: uuid }) @IsUUID('4') id!: string;
    @Column({ ...varying, unique: true }) token!: Buffer;
    @Column({ ...varying, unique: true, transformer: text }) slug!: string;
    @Column() open!: boolean;
    @Column({ ...varying, nullable: true, transformer: octets }) address?: string;
  }

  @Entity()
  class Till {
    @PrimaryColumn({ ...fixed, transformer: uuid }) shopId!: string;
    @PrimaryColumn(fixed) serial!: Buffer;
    @ManyToOne(() => Shop, { nullable: false }) @JoinColumn({ name: 'shopId' }) shop!: Shop;
  }

  @Entity()
  class Sale {
    @PrimaryColumn({ ...varying, transformer: int64 }) id!: bigint;
    @ManyToOne(() => Till, { nullable: false }) till!: Till;
  }
  return { Shop, Till, Sale };
}

const ENTITIES = {
  sqlite: entitiesFor('sqlite'),
  postgres: entitiesFor('postgres'),
  mysql: entitiesFor('mysql'),
};

const setup = { entities: (dialect: DialectName) => Object.values(ENTITIES[dialect]), fresh: true };

describeDatabases('binary keys', setup, (database) => {
  const { Shop, Till, Sale } = ENTITIES[database.dialect];

  it('are found by inputs, with and without transformers, and are text on paths that do not use them', () =>
    eachPath(
      database,
      Request,
      ({ db, input, when }) => {
        if (!db.exists(Shop, { token: input.token })) return undefined;
        const shop = db.findOne(Shop, { id: input.id, slug: input.slug, open: true });
        if (!shop) return undefined;
        db.count(Till, { shop }, 2);
        return { shop, same: when(input.other, shop.id) };
      },
      async ({ input, outcome, manager }) => {
        expect([input.id, input.other].map((id) => id.length)).to.deep.equal([36, 36]);
        expect(input.token).to.be.instanceOf(Buffer);
        if (!outcome) return;
        expect(outcome.shop).to.include({ id: input.id, slug: input.slug });
        expect(input.other === input.id).to.equal(outcome.same);
        expect(await manager.countBy(Till, { shopId: input.id })).to.equal(2);
      },
    ));

  it('identify the rows that a test is given, also as parts of a key', () =>
    eachPath(
      database,
      Validated,
      ({ db, input }) => {
        const till = db.some(Till, { shopId: input.id });
        db.count(Sale, { till }, 3);
        db.one(Shop, { id: input.id, address: input.address });
        db.query(Shop, 'shop').where('shop.id = :id', { id: input.id }).one();
        return {
          till,
          serial: till.serial,
          shop: till.shop,
          sale: db.some(Sale, { till: { shopId: Not(input.id) } }),
        };
      },
      ({ input, outcome: { till, serial, shop, sale } }) => {
        expect([till.shopId, shop.id]).to.deep.equal([input.id, input.id]);
        expect(hex(till.serial)).to.equal(hex(serial));
        expect(shop.address)
          .to.equal(input.address)
          .and.match(/^(\d+\.){3}\d+$/);
        expect(sale.id).to.be.a('bigint');
      },
    ));

  it('are compared with constants', () =>
    eachPath(
      database,
      Nothing,
      ({ db }) => {
        db.count(Shop, { id: Not(In([MAIN])) }, 2);
        return db.one(Shop, { id: MAIN, token: TOKEN, slug: 'main' });
      },
      ({ outcome }) =>
        expect([outcome.id, hex(outcome.token), outcome.slug]).to.deep.equal([MAIN, hex(TOKEN), 'main']),
    ));

  it('make a path dead only if it needs one twice', async () => {
    const { model } = await readFlow(
      database.dataSource,
      ({ db, input, when }) => {
        db.one(Shop, { id: input.id, open: true });
        db.one(Shop, { id: input.other, open: false });
        when(input.id, input.other, 'same');
      },
      Request,
    );
    const { unsolved } = await solve(model, { jobs: 1 });
    expect(unsolved.map(({ name, reason }) => [name, reason])).to.deep.equal([['S.m/same', 'infeasible']]);
  });

  it('number thousands of rows, and refer to kept ones', async () => {
    const { dataSource } = database;
    await dataSource.manager.insert(Shop, { id: MAIN, token: TOKEN, slug: 'main', open: true });
    const { input } = await seeded(
      dataSource,
      ({ db, input }) => {
        db.one(Shop, { id: input.id });
        db.count(Sale, {}, 3000);
      },
      { input: Request, keep: ['Shop'] },
    );
    expect([input.id, await dataSource.manager.count(Sale)]).to.deep.equal([MAIN, 3000]);
  });

  it('join the tables of a model file', async () => {
    const token = database.dialect === 'postgres' ? `'\\x00275cff'::bytea` : `X'00275CFF'`;
    const search = `SELECT * FROM till JOIN shop ON shop.id = till.shopId WHERE shop.token = ${token}`;
    const suite = await suiteOf(database.dataSource, { cases: [counting('tills', search, '= 3')] });
    await commitGroup(suite, (await solve(suite.model, { jobs: 1 })).groups[0]!);
    expect(await database.dataSource.manager.countBy(Till, { shop: { token: TOKEN } })).to.equal(3);
  });
});

const flag = { to: (on: boolean) => Buffer.from([Number(on)]), from: (bits: Buffer) => bits[0] === 1 };

@Entity()
class Lamp {
  @PrimaryColumn() id!: number;
  @Column('bit', { transformer: flag }) lit!: boolean;
}

describeDatabases('a bit field', { entities: [Lamp], dialects: ['mysql'] }, (database) => {
  it('is not compared as bytes, which would make its paths dead', async () => {
    const { model } = await readFlow(database.dataSource, ({ db }) => db.some(Lamp, { lit: true }));
    const { unsolved } = await solve(model, { jobs: 1 });
    expect(unsolved.map(({ reason }) => reason)).to.deep.equal(['unsupported']);
  });
});
