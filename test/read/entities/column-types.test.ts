import { expect } from 'chai';
import { EntitySchema, type EntitySchemaColumnOptions } from 'typeorm';
import type { Plain } from '../../../src/model/domain';
import type { DialectName } from '../../../src/model/semantics';
import { readEntities, type Entities } from '../../../src/read/entities';
import { describeDatabases } from '../../support/databases';
import { column, dataOf, holds, range } from './support';

enum Priority {
  Low,
  High = 5,
}

/** A column's options, its domain's kind or opaque type, and values that it must hold and give back. */
type Trial = [options: EntitySchemaColumnOptions, kind: string, ...samples: Plain[]];

const UUID = '6f1c2d3e-4a5b-4c6d-8e7f-0123456789ab';
const INT32 = [-2147483648, 2147483647];
const INT64 = ['-9223372036854775808', '9223372036854775807'];
const TIME = '2024-02-29T23:59:58.000Z';

const EVERYWHERE: Record<string, Trial> = {
  small: [{ type: 'smallint', default: -3 }, 'number', -32768, 32767],
  money: [{ type: 'decimal', precision: 6, scale: 2, default: 1.5 }, 'number', '-9999.99', '9999.99'],
  ratio: [{ type: 'double precision' }, 'number', '0.1250', '99999999999.9999'],
  code: [{ type: String, length: 3, default: 'abc' }, 'string', '', 'äöü'],
  body: [{ type: 'text' }, 'string', "it's"],
  token: [{ type: 'uuid' }, 'string', UUID],
  flag: [{ type: Boolean, default: false }, 'boolean', true, false],
  day: [{ type: 'date', default: '2020-01-02' }, 'date', '2020-01-02', '9999-12-31'],
  moment: [{ type: Date }, 'timestamp', TIME],
  hour: [{ type: 'time' }, 'time', '12:30:00'],
  status: [{ type: 'simple-enum', enum: ['new', 'paid'], default: 'new' }, 'string', 'new', 'paid'],
  priority: [{ type: 'simple-enum', enum: Priority, default: Priority.High }, 'number', 0, 5],
  tags: [{ type: 'simple-array' }, 'array', [], ['a', 'b']],
  blob: [{ type: 'simple-json' }, 'json', { a: [1] }],
  document: [{ type: 'json' }, 'json', { a: { b: null } }, [1]],
};

const TRIALS: Record<DialectName, Record<string, Trial>> = {
  sqlite: {
    ...EVERYWHERE,
    whole: [{ type: Number }, 'number', 5_000_000_000],
    big: [{ type: 'bigint' }, 'number', Number.MAX_SAFE_INTEGER],
    bytes: [{ type: 'blob' }, 'binary', '00ff'],
    name: [{ type: 'varchar', collation: 'NOCASE' }, 'string', 'Ann'],
  },
  postgres: {
    ...EVERYWHERE,
    whole: [{ type: Number }, 'number', ...INT32],
    big: [{ type: 'int8' }, 'number', ...INT64],
    single: [{ type: 'real' }, 'number', '131071.99'],
    free: [{ type: 'numeric' }, 'number', '1.2345'],
    letter: [{ type: 'char' }, 'string', 'x'],
    name: [{ type: 'varchar', collation: 'C' }, 'string', 'Ann'],
    zoned: [{ type: 'timestamptz', precision: 0 }, 'timestamp', TIME],
    zonedHour: [{ type: 'timetz' }, 'timetz', '12:30:00+02'],
    bytes: [{ type: 'bytea' }, 'binary', '00ff'],
    settings: [{ type: 'jsonb', default: {} }, 'json', { a: 1 }],
    scores: [{ type: 'int', array: true, default: [] }, 'array', [1, 2]],
    ids: [{ type: 'uuid', array: true }, 'array', [UUID]],
    roles: [{ type: 'enum', enum: ['a', 'b'], array: true }, 'array', ['b']],
    levels: [{ type: 'enum', enum: Priority, array: true }, 'array', [5]],
    address: [{ type: 'inet' }, 'inet', '10.0.0.1'],
    bits: [{ type: 'bit', length: 3 }, 'bit', '101'],
    span: [{ type: 'int4range' }, 'int4range', '[1,5)'],
    wait: [{ type: 'interval' }, 'interval'],
    spot: [{ type: 'point' }, 'point'],
  },
  mysql: {
    ...EVERYWHERE,
    whole: [{ type: Number }, 'number', ...INT32],
    big: [{ type: 'bigint' }, 'number', ...INT64],
    huge: [{ type: 'bigint', unsigned: true }, 'number', '18446744073709551615'],
    tiny: [{ type: 'tinyint', unsigned: true }, 'number', 0, 255],
    medium: [{ type: 'mediumint' }, 'number', -8388608],
    round: [{ type: 'decimal' }, 'number', 9_999_999_999],
    single: [{ type: 'float' }, 'number', '12.50'],
    year: [{ type: 'year' }, 'number', 1901, 2155],
    name: [{ type: 'varchar', collation: 'utf8mb4_bin' }, 'string', 'Ann'],
    stamp: [{ type: 'timestamp', precision: 3 }, 'timestamp', '2038-01-17T00:00:00.001Z'],
    bytes: [{ type: 'binary', length: 2 }, 'binary', '00ff'],
    roles: [{ type: 'set', enum: ['a', 'b'] }, 'array', ['a', 'b']],
    area: [{ type: 'polygon' }, 'wkt'],
  },
};

function sample(dialect: DialectName) {
  const columns = Object.entries(TRIALS[dialect]).map(([name, [options]]) => [
    name,
    { ...options, nullable: true },
  ]);
  return new EntitySchema<Record<string, unknown>>({
    name: 'sample',
    columns: { id: { type: Number, primary: true, generated: true }, ...Object.fromEntries(columns) },
  });
}

describeDatabases('column types', { entities: (dialect) => [sample(dialect)] }, (database) => {
  const { dialect } = database;
  let entities: Entities;
  const field = (name: string) => column(entities, 'sample', name);
  before(async () => {
    entities = await readEntities(database.dataSource);
  });

  for (const [name, [, kind, ...samples]] of Object.entries(TRIALS[dialect])) {
    it(`reads ${name} as ${kind}, whose values survive the database`, async () => {
      const { domain } = field(name);
      expect(domain.kind === 'opaque' ? domain.type : domain.kind).to.equal(kind);
      const mapped = entities.tables.get('sample')!.columns.get(name)!;
      const repository = database.dataSource.getRepository('sample');
      for (const plain of samples) {
        expect(holds(field(name), plain), `holds ${JSON.stringify(plain)}`).to.equal(true);
        const { id } = await repository.save({ [name]: mapped.toProperty(plain) });
        const loaded = await repository.findOneByOrFail({ id });
        expect(mapped.toPlain(loaded[name])).to.deep.equal(plain);
      }
    });
  }

  it('ends each range where its type does', () => {
    expect(range(field('small'))).to.deep.equal([-32768, 32767]);
    expect(range(field('money'))).to.deep.equal(['-9999.99', '9999.99']);
    expect(range(field('code'))).to.deep.equal([0, 3]);
    expect(range(field('id'))[0]).to.equal(1);
    expect(field('ratio').domain).to.include({ approximate: true });
    expect(field('status').oneOf).to.deep.equal(['new', 'paid']);
    expect(field('priority').oneOf).to.deep.equal([0n, 5n]);
    expect(holds(field('token'), UUID.toUpperCase())).to.equal(false);
    expect(holds(field('moment'), '2024-01-01T00:00:00.500Z')).to.equal(dialect !== 'mysql');
  });

  it('knows how each column compares text', () => {
    const expected = { sqlite: 'nocase', postgres: 'binary', mysql: 'binary padded' }[dialect];
    expect(field('name').domain).to.include({ collation: expected });
    if (dialect === 'mysql')
      expect(field('code').domain)
        .to.have.property('collation')
        .oneOf(['general_ci padded', 'ai_ci', 'ai_ci padded']);
  });

  it('reads literal defaults', () => {
    const names = ['small', 'money', 'code', 'flag', 'day', 'status', 'priority'];
    const values = [-3, '1.50', 'abc', false, '2020-01-02', 'new', 5];
    expect(names.map((name) => field(name).default)).to.deep.equal(values.map((value) => ({ value })));
    expect(field('body').default).to.equal(undefined);
  });

  it('gives the same schema before the tables exist, with nothing to warn of', async () => {
    await database.dataSource.dropDatabase();
    const before = await readEntities(database.dataSource);
    expect(dataOf(before)).to.deep.equal(dataOf(entities));
    expect([...before.warnings, ...entities.warnings]).to.deep.equal([]);
  });
});
