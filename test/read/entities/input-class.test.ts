import { expect } from 'chai';
import * as v from 'class-validator';
import { DIALECTS } from '../../../src/dialects';
import { Range } from '../../../decorators/properties';
import type { Field } from '../../../src/model/domain';
import { readInputClass } from '../../../src/read/entities';
import { valuesOfType } from '../../../src/read/entities/column-types';
import { holds, range } from './support';

enum Colour {
  Red = 'red',
  Blue = 'blue',
}

class Page {
  @v.IsInt() @v.Min(1) @v.Max(100) size!: number;
}

class Order extends Page {
  @v.IsNumber({ maxDecimalPlaces: 2 }) @v.IsPositive() @Range(0, 50) price!: number;
  @v.Min(0) amount!: number;
  @v.IsString() @v.Length(2, 8) @v.IsAlpha() code!: string;
  @v.IsBoolean() gift!: boolean;
  @v.IsEnum(Colour) colour!: Colour;
  @v.IsOptional() @v.IsEmail() email?: string | null;
  @v.IsDate() @v.MinDate(new Date('2020-01-01')) due!: Date;
  @v.IsDateString() day!: string;
  @v.MinDate(() => new Date()) until!: Date;
  @v.ArrayMinSize(2) @v.ArrayMaxSize(4) @v.IsInt({ each: true }) @v.Min(1, { each: true }) ids!: number[];
  @v.IsString() reference!: string;
  @v.Min(5) @v.Max(4) impossible!: number;
  @v.ValidateNested() address!: object;
  @Range('2020-01-01', '2020-12-31') from!: string;
  @Range('0.5', '9.25') tip!: string;
  bare!: number;
}

function columnOfType(name: string, more = {}): Field {
  return {
    name,
    nullable: false,
    ...valuesOfType({ name, collation: 'locale', ...more }, DIALECTS.postgres),
  };
}

describe('readInputClass', () => {
  const order = readInputClass(Order);
  const input = (name: string, met?: Field) => order.property(name).input(met);

  it('lists decorated properties, inherited ones too', () => {
    expect(order.properties.map(({ name }) => name))
      .to.include.members(['size', 'price', 'ids'])
      .and.not.include('bare');
  });

  it('reads types and ranges', () => {
    expect(range(input('size'))).to.deep.equal([1, 100]);
    expect(range(input('price'))).to.deep.equal(['0.01', '50.00']);
    expect(range(input('code'))).to.deep.equal([2, 8]);
    expect(['ab', 'a1'].map((code) => holds(input('code'), code))).to.deep.equal([true, false]);
    expect(input('gift').domain.kind).to.equal('boolean');
    expect(input('colour').oneOf).to.deep.equal(['red', 'blue']);
    expect(range(input('due'))[0]).to.equal('2020-01-01T00:00:00.000Z');
  });

  it('reads a string with a range of dates or decimals as such', () => {
    expect(range(input('from', columnOfType('date')))).to.deep.equal(['2020-01-01', '2020-12-31']);
    expect(input('from').domain.kind).to.equal('timestamp');
    expect(range(input('tip'))).to.deep.equal(['0.5000', '9.2500']);
  });

  it('lets only an optional property be missing', () => {
    expect([input('email').nullable, input('code').nullable]).to.deep.equal([true, false]);
    expect(input('email').domain.kind).to.equal('string');
    expect(order.property('email').toProperty(null, input('email'))).to.equal(undefined);
  });

  it('reads an array as a list of items', () => {
    const ids = order.property('ids');
    expect(ids.list).to.deep.equal({ min: 2, max: 4 });
    expect(ids.input(undefined, 'ids[1]').name).to.equal('ids[1]');
    expect(range(ids.input())[0]).to.equal(1);
  });

  it('takes what the class leaves open from the column that it meets', () => {
    const money = columnOfType('numeric', { precision: 6, scale: 2 });
    expect(order.property('bare').typed).to.equal(false);
    expect(input('bare', columnOfType('date')).domain.kind).to.equal('date');
    expect(input('bare', columnOfType('enum', { members: ['a'] })).oneOf).to.deep.equal(['a']);
    expect(holds(input('reference', columnOfType('uuid')), 'no uuid')).to.equal(false);
    expect(
      ['0.01', '10000.00', '-0.01'].map((amount) => holds(input('amount', money), amount)),
    ).to.deep.equal([true, true, false]);
    expect(range(input('size', money))).to.deep.equal([1, 100]);
  });

  it("keeps an input inside an integer column's type, which PostgreSQL insists on", () => {
    expect(range(input('bare', columnOfType('smallint')))).to.deep.equal([-32768, 32767]);
  });

  it('gives values as the application takes them', () => {
    const value = (name: string, plain: string, met?: Field) =>
      order.property(name).toProperty(plain, input(name, met));
    expect(value('price', '12.50')).to.equal(12.5);
    expect(value('due', '2024-01-02T03:04:05.000Z')).to.deep.equal(new Date('2024-01-02T03:04:05Z'));
    expect(value('due', '2024-01-02', columnOfType('date'))).to.deep.equal(new Date(2024, 0, 2));
    expect(value('day', '2024-01-02', columnOfType('date'))).to.equal('2024-01-02');
    expect(value('reference', '9007199254740993', columnOfType('bigint'))).to.equal('9007199254740993');
  });

  it('gives a bound on the clock as a condition', () => {
    const conditions = order.property('until').conditions(input('until'));
    expect(conditions.map(({ text }) => text)).to.deep.equal(['@MinDate(now+0h)']);
  });

  it('names a validator that it cannot apply', () => {
    expect(order.property('address').warnings[0]?.cause).to.include('@ValidateNested');
    expect(order.property('size').warnings).to.deep.equal([]);
  });

  it('ignores contradictory validators, and names them', () => {
    const impossible = input('impossible');
    expect([4, 5].map((value) => holds(impossible, value))).to.deep.equal([true, true]);
    expect(order.property('impossible').warningsFor(impossible)[0]?.cause).to.match(
      /so @Max\(4\) and @Min\(5\) are ignored/,
    );
  });
});
