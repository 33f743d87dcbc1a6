import { faker } from '@faker-js/faker';
import { expect } from 'chai';
import * as v from 'class-validator';
import { Column, CreateDateColumn, DeleteDateColumn, Entity, PrimaryGeneratedColumn } from 'typeorm';
import { Generate, Range } from '../../../decorators/properties';
import { readEntities, type Entities, type EntityOptions } from '../../../src/read/entities';
import { describeDatabases } from '../../support/databases';
import { column, holds, problemsOf, range, takes, warningsOf } from './support';

enum Tier {
  Basic = 1,
  Gold = 2,
}

const custom = (name: string, validate: v.ValidatorConstraintInterface['validate']) =>
  v.ValidateBy({ name, validator: { validate } });

abstract class Base {
  @PrimaryGeneratedColumn() id!: number;
  @Column('int') @v.Min(3) @Range(0, 9) inherited!: number;
}

@Entity('member')
export class Member extends Base {
  @Column('smallint') @v.Min(18) @v.Max(99_999) @Range(0, 120) age!: number;
  @Column('decimal', { precision: 8, scale: 2 }) @v.IsPositive() @v.Max(10.555) fee!: string;
  @Column('decimal', { precision: 8, scale: 2 }) @v.IsInt() @v.Min(0.5) @v.Max(7) units!: number;
  @Column({ length: 20 }) @v.IsNotEmpty() @v.MaxLength(50) name!: string;
  @Column({ length: 20 }) @v.Length(2, 10) @Range(4, 12) nick!: string;
  @Column({ length: 80 }) @v.IsEmail() email!: string;
  @Column({ default: '' }) @v.Matches(/^[a-z]+$/i) slug!: string;
  @Column() @v.IsUUID('4') reference!: string;
  @Column({ length: 4 }) @v.IsIn(['red', 'blue', 'purple', 'pink']) @v.IsNotIn(['pink']) colour!: string;
  @Column('int') @v.IsEnum(Tier) tier!: Tier;
  @Column('date') @v.MinDate(new Date('2000-01-01')) @Range(undefined, '2009-12-31') joined!: string;
  @Column() @v.MaxDate(() => new Date()) seen!: Date;
  @Column('varchar', { nullable: true }) @v.IsOptional() @v.IsUrl() site!: string | null;
  @Column('varchar', { nullable: true }) @v.IsString() city!: string | null;
  @CreateDateColumn() @Range('2020-01-01', '2020-12-31') createdAt!: Date;
  @DeleteDateColumn() @v.IsDate() deletedAt!: Date;
  @Column('simple-array')
  @v.ArrayMinSize(1)
  @v.ArrayMaxSize(3)
  @v.MaxLength(5, { each: true })
  tags!: string[];
  @Column('int') @custom('isEven', (value) => value % 2 === 0) seats!: number;
  @Column() @custom('isFree', async () => false) handle!: string;
  @Column() @custom('differs', (value, args) => value !== (args!.object as Member).name) alias!: string;
  @Column('int') @v.MaxLength(3) zip!: number;
  @Column('int') @v.Min(5, { groups: ['create'] }) @v.Max(2, { groups: ['update'] }) @v.Max(8) step!: number;
  @Column('simple-json') @Generate(({ index }) => ({ seat: index })) extras!: object;
}

@Entity('broken')
class Broken {
  @PrimaryGeneratedColumn() id!: number;
  @Column('int') @v.IsInt() @Range(10, 99) @Range(0, 5) low!: number;
  @Column({ length: 5 }) @Range(6, 9) short!: string;
  @Column() @Range(0, 1) active!: boolean;
}

describeDatabases('ranges', { entities: [Member] }, (database) => {
  let entities: Entities;
  const field = (name: string) => column(entities, 'member', name);
  const configured = (columns: EntityOptions['columns']) => readEntities(database.dataSource, { columns });
  before(async () => {
    entities = await readEntities(database.dataSource);
  });

  it('lets the type, class-validator and @Range all hold', () => {
    expect(range(field('age'))).to.deep.equal([18, 120]);
    expect(range(field('inherited'))).to.deep.equal([3, 9]);
    expect(range(field('fee'))).to.deep.equal(['0.01', '10.55']);
    expect(range(field('units'))).to.deep.equal([1, 7]);
    expect(range(field('name'))).to.deep.equal([1, 20]);
    expect(range(field('nick'))).to.deep.equal([4, 10]);
    expect(range(field('joined'))).to.deep.equal(['2000-01-01', '2009-12-31']);
    expect(field('colour').oneOf).to.deep.equal(['red', 'blue']);
    expect(field('tier').oneOf).to.deep.equal([1n, 2n]);
  });

  it('narrows an array and its items', () => {
    const { domain } = field('tags');
    expect(range(field('tags'))).to.deep.equal([1, 3]);
    expect(domain.kind === 'opaque' && range(domain.element!)).to.deep.equal([0, 5]);
  });

  it('leaves other validators to class-validator, by name', () => {
    const names = ['email', 'slug', 'reference', 'seats'].map((name) =>
      field(name).rules?.map((rule) => rule.name),
    );
    expect(names).to.deep.equal([['isEmail'], ['matches(/^[a-z]+$/i)'], ['isUuid("4")'], ['isEven']]);
    expect(['ann@example.com', 'ann'].map((text) => holds(field('email'), text))).to.deep.equal([
      true,
      false,
    ]);
    expect([2, 3].map((seats) => holds(field('seats'), seats))).to.deep.equal([true, false]);
    expect(range(field('reference'))).to.deep.equal([36, 36]);
  });

  it('drops a default that may break the range', () => {
    expect(field('createdAt').default).to.equal(undefined);
    expect(field('slug').default).to.equal(undefined);
  });

  it('allows NULL only where validation does, and in a delete date', () => {
    expect(['site', 'city', 'deletedAt'].map((name) => field(name).nullable)).to.deep.equal([
      true,
      false,
      true,
    ]);
  });

  it('makes a bound on the clock a check that moves with it', () => {
    expect(range(field('seen'))[1]).to.match(/^9999/);
    expect(['now-1h', 'now+1h'].map((seen) => takes(entities, 'member', { seen }))).to.deep.equal([
      true,
      false,
    ]);
  });

  it('names the validators that it cannot apply', () => {
    expect(entities.warnings).to.have.length(4);
    expect(warningsOf(entities))
      .to.include('(Member.handle): @IsFree is asynchronous or reads other properties')
      .and.include('(Member.alias): @Differs is asynchronous or reads other properties')
      .and.include('(Member.zip): @MaxLength(3) does not suit its type (number)')
      .and.include('validators with groups are ignored');
    expect(range(field('step'))[1]).to.equal(8);
  });

  it('knows where a column was written', async () => {
    const { file = '', line = 0 } = field('nick').place ?? {};
    const { readFile } = await import('node:fs/promises');
    expect((await readFile(file, 'utf8')).split('\n')[line - 1]).to.include('nick!: string');
  });

  it('reports every contradiction at once, with only the decorators at fault', async () => {
    const dataSource = await database.scratch.open({ entities: [Broken] });
    const [low, short, active, ...rest] = await problemsOf(readEntities(dataSource));
    expect(low).to.include('Broken.low: No value fits its type (number) and @Range(0, 5) and @Range(10, 99)');
    expect(short).to.include('No value fits its type (string of up to 5 characters) and @Range(6, 9)');
    expect(active).to.include('Broken.active: @Range(0, 1) does not suit its type (boolean)');
    expect(rest).to.deep.equal([]);
  });

  it('takes a generator from a decorator, and from the config before that', async () => {
    expect(field('extras').generate?.({ faker, index: 2 })).to.deep.equal({ seat: 2 });
    const read = await configured({ 'Member.extras': { generate: () => [1] } });
    expect(column(read, 'member', 'extras').generate?.({ faker, index: 2 })).to.deep.equal([1]);
  });

  it("refuses a generator's value that the column cannot hold", async () => {
    const read = await configured({ 'member.email': { generate: () => 'nobody' } });
    expect(() => column(read, 'member', 'email').generate?.({ faker, index: 0 })).to.throw(
      /Member\.email\): Its generator gave "nobody", which breaks isEmail/,
    );
  });

  it('adds ranges from the config', async () => {
    const read = await configured({
      'Member.age': { min: 0, max: 30 },
      'member.name': { minLength: 3 },
      'Member.colour': { values: ['blue', 'green'] },
      'Member.site': { nullable: false },
      'Member.city': { nullable: true },
    });
    expect(range(column(read, 'member', 'age'))).to.deep.equal([18, 30]);
    expect(range(column(read, 'member', 'name'))).to.deep.equal([3, 20]);
    expect(column(read, 'member', 'colour').oneOf).to.deep.equal(['blue']);
    expect(['site', 'city'].map((name) => column(read, 'member', name).nullable)).to.deep.equal([
      false,
      true,
    ]);
  });

  it("reports all of the config's mistakes, with suggestions", async () => {
    const columns: unknown = {
      'Member.agee': {},
      'Member.name': { maxLenght: 3, min: [] },
      'Member.age': { max: -3 },
    };
    const problems = await problemsOf(configured(columns as EntityOptions['columns']));
    expect(problems).to.have.length(4);
    expect(problems.join('\n'))
      .to.include('Did you mean "Member.age"?')
      .and.include('Did you mean "maxLength"?')
      .and.include('columns.Member.name.min: Invalid input: expected a number or a date')
      .and.include("@Range(0, 120) and the config's max(-3)");
  });
});
