import { EntitySchema, type EntitySchemaColumnOptions } from 'typeorm';
import type { Plain } from '../../src/model/domain';
import type { DialectName } from '../../src/model/semantics';

/** A column, its value in a plan, and what the repository must give for it, if that is something else. */
type Sample = [column: EntitySchemaColumnOptions, plain: Plain, loaded?: unknown];

const AWKWARD = `it's "a" \\ :name ? $1 $$ -- ; ) VALUES ( é 🙂\nend`;
const MOMENT = '2024-02-29T23:30:15.123Z';
const UUID = '0b9f5d0e-3c1a-4f6e-9a57-2f4f6f1c8d11';
const cents = { to: (euros: number) => euros * 100, from: (stored: number) => stored / 100 };

const COMMON: Record<string, Sample> = {
  whole: [{ type: 'int' }, -2_147_483_648],
  words: [{ type: 'text' }, AWKWARD],
  yes: [{ type: Boolean }, true],
  no: [{ type: 'boolean' }, false],
  ratio: [{ type: 'double precision' }, '0.1250', 0.125],
  day: [{ type: 'date' }, '2020-01-02'],
  hour: [{ type: 'time' }, '12:30:00'],
  word: [{ type: 'simple-enum', enum: ['a', 'b'] }, 'b'],
  level: [{ type: 'simple-enum', enum: [3, 1, 2] }, 1],
  tags: [{ type: 'simple-array' }, ['x', 'y']],
  note: [{ type: 'simple-json' }, { text: AWKWARD }],
  document: [{ type: 'json' }, [1, { a: null }]],
  price: [{ type: 'int', transformer: cents }, 1250, 12.5],
  absent: [{ type: 'int', nullable: true, default: 7 }, null],
  token: [{ type: String, generated: 'uuid' }, UUID],
};

const OWN: Record<DialectName, Record<string, Sample>> = {
  sqlite: {
    big: [{ type: 'bigint' }, Number.MAX_SAFE_INTEGER],
    exact: [{ type: 'decimal', precision: 12, scale: 2 }, '1234567890.10', 1234567890.1],
    at: [{ type: 'datetime' }, MOMENT, new Date(MOMENT)],
    bytes: [{ type: 'blob' }, '00ff27', Buffer.from([0, 255, 39])],
  },
  postgres: {
    token: [{ type: 'uuid' }, UUID],
    big: [{ type: 'bigint' }, '9223372036854775807'],
    exact: [{ type: 'numeric', precision: 30, scale: 5 }, '1234567890123456789012345.12345'],
    at: [{ type: 'timestamp' }, MOMENT, new Date(MOMENT)],
    old: [{ type: 'timestamp' }, '1850-06-01T00:00:00.000Z', new Date('1850-06-01T00:00:00Z')],
    zoned: [{ type: 'timestamptz' }, MOMENT, new Date(MOMENT)],
    bytes: [{ type: 'bytea' }, '00ff27', Buffer.from([0, 255, 39])],
    binaryJson: [{ type: 'jsonb' }, 'just text'],
    texts: [{ type: 'text', array: true }, [AWKWARD, 'NULL', '']],
    numbers: [{ type: 'int', array: true }, []],
    moments: [{ type: 'timestamptz', array: true }, [MOMENT], [new Date(MOMENT)]],
    blobs: [{ type: 'bytea', array: true }, ['00ff'], [Buffer.from([0, 255])]],
    members: [{ type: 'enum', enum: ['a', 'b'], array: true }, ['b', 'a']],
    pairs: [{ type: 'hstore', hstoreType: 'object' }, { key: 'a "b"' }],
    box: [{ type: 'cube' }, [1, 2]],
    address: [{ type: 'inet' }, '192.0.2.1'],
    bits: [{ type: 'bit', length: 4 }, '0101'],
    span: [{ type: 'int4range' }, '[1,5)'],
    spot: [{ type: 'point' }, '(1,2)', { x: 1, y: 2 }],
  },
  mysql: {
    big: [{ type: 'bigint', unsigned: true }, '18446744073709551615'],
    exact: [{ type: 'decimal', precision: 30, scale: 5 }, '1234567890123456789012345.12345'],
    at: [{ type: 'datetime', precision: 3 }, MOMENT, new Date(MOMENT)],
    zoned: [{ type: 'timestamp', precision: 3, nullable: true }, MOMENT, new Date(MOMENT)],
    bytes: [{ type: 'varbinary', length: 8 }, '00ff27', Buffer.from([0, 255, 39])],
    members: [{ type: 'set', enum: ['a', 'b'] }, ['a', 'b']],
    year: [{ type: 'year' }, 2024],
    spot: [{ type: 'point' }, 'POINT(1 2)'],
  },
};

/** An entity with a column of each of the database's types, a row of it, and that row as an entity. */
export function everyType(dialect: DialectName, names?: readonly string[]) {
  const samples = Object.entries<Sample>({
    id: [{ type: 'int', primary: true }, 1],
    ...COMMON,
    ...OWN[dialect],
  }).filter(([name]) => names?.includes(name) ?? true);
  const pick = <Part>(part: (sample: Sample) => Part) =>
    Object.fromEntries(samples.map(([name, sample]) => [name, part(sample)]));
  return {
    entity: new EntitySchema<Record<string, unknown>>({
      name: 'sample',
      columns: pick(([column]) => column),
    }),
    row: pick(([, plain]) => plain),
    loaded: pick(([, plain, loaded = plain]) => loaded),
  };
}
