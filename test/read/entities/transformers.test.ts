import { createHash } from 'node:crypto';
import { expect } from 'chai';
import { IsEmail, IsIn, IsPositive, Max, MaxLength, Min } from 'class-validator';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import { Range } from '../../../decorators/properties';
import { readEntities, type Entities } from '../../../src/read/entities';
import { describeDatabases } from '../../support/databases';
import { column, holds, range } from './support';

const cents = { to: (amount: number) => Math.round(amount * 100), from: (stored: number) => stored / 100 };
const numeric = { to: (value: number) => value, from: (stored: string) => Number(stored) };
const lower = { to: (text: string) => text.toLowerCase(), from: (text: string) => text };
const json = {
  to: (value: object) => JSON.stringify(value),
  from: (text: string) => JSON.parse(text) as object,
};
const epoch = {
  to: (date: Date) => date.getTime() / 1000,
  from: (seconds: number) => new Date(seconds * 1000),
};
const sealed = {
  to: (text: string) => `v1:${Buffer.from(text).toString('hex')}`,
  from(stored: string) {
    if (!stored.startsWith('v1:')) throw new Error('Not sealed');
    return Buffer.from(stored.slice(3), 'hex').toString();
  },
};

const hashed = {
  to: (text: string) => createHash('sha256').update(text).digest('hex'),
  from: (hash: string) => hash,
};

@Entity('wallet')
class Wallet {
  @PrimaryGeneratedColumn() id!: number;
  @Column('int', { transformer: cents }) @IsPositive() @Max(19.99) price!: number;
  @Column('decimal', { precision: 6, scale: 2, transformer: numeric }) @Min(1) @Range(0, 5) rate!: number;
  @Column('varchar', { transformer: lower }) @MaxLength(5) login!: string;
  @Column('varchar', { transformer: [lower, sealed] }) @IsEmail() email!: string;
  @Column('text', { transformer: json }) options!: object;
  @Column('varchar', { transformer: hashed }) @MaxLength(20) password!: string;
  @Column('varchar', { transformer: sealed }) @IsIn(['a', 'b']) grade!: string;
  @Column('int', { transformer: epoch }) @Range('2020-01-01', '2020-12-31') since!: Date;
}

describeDatabases('transformers', { entities: [Wallet] }, (database) => {
  let entities: Entities;
  const field = (name: string) => column(entities, 'wallet', name);
  const mapped = (name: string) =>
    entities.columnOf(database.dataSource.getMetadata(Wallet).findColumnWithPropertyName(name)!)!;
  before(async () => {
    entities = await readEntities(database.dataSource);
  });

  it("moves bounds from the entity's value to the database's", () => {
    expect(range(field('price'))).to.deep.equal([1, 1999]);
    expect(range(field('rate'))).to.deep.equal(['1.00', '5.00']);
  });

  it('converts both ways, through a chain too', () => {
    expect(mapped('price').toPlain(12.5)).to.equal(1250);
    expect(mapped('price').toProperty(1250)).to.equal(12.5);
    expect(mapped('price').toStored(1250)).to.equal(1250);
    expect(mapped('email').toPlain('AB')).to.equal('v1:6162');
    expect(mapped('email').toProperty('v1:6162')).to.equal('ab');
  });

  it("runs validators on the entity's value", () => {
    const stored = [sealed.to('ann@example.com'), sealed.to('ann'), 'ann@example.com'];
    expect(stored.map((text) => holds(field('email'), text))).to.deep.equal([true, false, false]);
  });

  it('allows only values that the transformer could have stored', () => {
    expect(['ann', 'Ann', 'annabel'].map((text) => holds(field('login'), text))).to.deep.equal([
      true,
      false,
      false,
    ]);
    expect(['{"a":1}', 'words'].map((text) => holds(field('options'), text))).to.deep.equal([true, false]);
  });

  it('holds a hashed property to its validators, and not the hash', () => {
    expect(range(field('password').transformed!.field)).to.deep.equal([0, 20]);
    expect(holds(field('password'), hashed.to('secret'))).to.equal(true);
  });

  it('stores a list of values', () => {
    expect(field('grade').oneOf).to.deep.equal(['v1:61', 'v1:62']);
  });

  it('says what the property may hold, and how to store it', () => {
    const [email, options, since] = ['email', 'options', 'since'].map((name) => field(name).transformed!);
    expect(email!.field.rules?.map(({ name }) => name)).to.deep.equal(['isEmail']);
    expect(options!.store({ a: 1 })).to.equal('{"a":1}');
    expect(range(since!.field)).to.deep.equal(['2020-01-01T00:00:00.000Z', '2020-12-31T00:00:00.000Z']);
    expect(since!.store('2020-01-01T00:00:00.000Z')).to.equal(1_577_836_800);
    expect([1_577_836_800, 5].map((seconds) => holds(field('since'), seconds))).to.deep.equal([true, false]);
  });
});
