import { expect } from 'chai';
import { DIALECTS } from '../../../src/dialects';
import { grammarOf } from '../../../src/dialects/portable';
import { InputError } from '../../../src/model/problem';
import { columnOf } from '../../../src/model/schema';
import {
  arithmetic,
  coalesce,
  columnRef,
  comparison,
  expression,
  inputRef,
  literal,
  located,
  Unsupported,
} from '../../../src/read/typing';
import { show, USER } from '../sql/support';

const column = (name: string) => columnRef('user', columnOf(USER, name));
const input = (name: string) => inputRef(columnOf(USER, name));

describe('values from a program', () => {
  it('take the type of the column or the input that they meet', () => {
    const examples = [
      [column('price'), '19.9', '(price = 19.90)'],
      [input('price'), '19.9', '(:price = 19.90)'],
      [column('a'), 2n ** 60n, '(a = 1152921504606846976)'],
      [column('active'), true, '(active = true)'],
      [column('seen'), new Date(86_400_000), '(seen = 1970-01-02T00:00:00.000Z)'],
      [column('seen'), '1970-01-02T01:00+01:00', '(seen = 1970-01-02T00:00:00.000Z)'],
      [column('born'), null, '(born = null)'],
    ] as const;
    for (const [left, value, expected] of examples)
      expect(show(comparison(left, '=', literal(value), DIALECTS.sqlite.grammar))).to.equal(expected);
  });

  it('are never rounded to fit a column', () => {
    expect(show(comparison(literal(0.125), '<', column('a'), DIALECTS.mysql.grammar))).to.equal(
      '(0.125 < a)',
    );
  });

  it('are refused if no condition can hold them', () => {
    expect(() => literal(undefined)).to.throw(InputError, 'undefined');
    expect(() => literal(new Date(Number.NaN))).to.throw(InputError, 'invalid');
    expect(() => literal({})).to.throw(Unsupported);
    expect(() => expression(literal(Infinity))).to.throw(Unsupported, 'Infinity');
  });
});

describe('dividing a value that is an integer only in some rows', () => {
  const divide = (dialect: 'postgres' | undefined) =>
    arithmetic(
      coalesce([column('price'), literal(1)], grammarOf(dialect && DIALECTS[dialect])),
      '/',
      literal(2),
      grammarOf(dialect && DIALECTS[dialect]),
    );

  it('is exact where the expression has one type, and unsupported where each value has its own', () => {
    expect(show(divide('postgres'))).to.equal('(coalesce(price, 1) / 2)');
    expect(() => divide(undefined)).to.throw(Unsupported, 'Dividing a decimal');
  });
});

describe('located', () => {
  it('gives a problem the innermost place', () => {
    const failing = () => located({ path: 'outer' }, () => located({ path: 'inner' }, () => literal({})));
    expect(failing).to.throw(Unsupported, /^inner: /);
  });
});
