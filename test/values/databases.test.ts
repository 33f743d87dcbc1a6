import { expect } from 'chai';
import { EntitySchema, type ColumnType, type EntitySchemaColumnOptions } from 'typeorm';
import { rolledBack } from '../../src/database/transaction';
import { writeState } from '../../src/database/write';
import type { DialectName } from '../../src/model/semantics';
import { readSuite } from '../../src/read/suite';
import { describeDatabases } from '../support/databases';
import { blank, complete } from './build';

const COMMON =
  'int smallint bigint decimal real float varchar text boolean date time simple-json simple-array';

const TYPES: Record<DialectName, string> = {
  sqlite: 'datetime blob',
  mysql: `datetime timestamp year tinyint json blob binary bit tinytext geometry point linestring polygon
    multipoint multilinestring multipolygon geometrycollection`,
  postgres: `timestamp timestamptz timetz interval uuid json jsonb bytea money xml inet cidr macaddr macaddr8 bit
    varbit tsvector tsquery jsonpath point line lseg box path polygon circle int4range int8range numrange daterange
    tsrange tstzrange int4multirange datemultirange tstzmultirange hstore cube ltree citext`,
};

const MORE: Record<DialectName, Record<string, EntitySchemaColumnOptions>> = {
  sqlite: {},
  mysql: { flags: { type: 'set', enum: ['a', 'b'] }, digest: { type: 'varbinary', length: 4, unique: true } },
  postgres: {
    tags: { type: 'varchar', length: 4, array: true },
    sizes: { type: 'enum', enum: ['s', 'm'], array: true },
    days: { type: 'date', array: true },
    digest: { type: 'bytea', unique: true },
  },
};

function everything(dialect: DialectName, ...others: string[]) {
  const types = [COMMON, TYPES[dialect], ...others].join(' ').split(/\s+/) as (ColumnType & string)[];
  return new EntitySchema({
    name: 'everything',
    columns: {
      id: { type: 'int', primary: true },
      name: { type: 'varchar', length: 12, unique: true },
      letter: { type: 'varchar', length: 1, unique: true },
      ...Object.fromEntries(types.map((type) => [`a_${type.replace('-', '_')}`, { type }])),
      ...MORE[dialect],
    },
  });
}

describeDatabases('filled rows', {}, (database) => {
  it('are taken by the database, in every column type', async () => {
    const { dialect, scratch } = database;
    const isMariaDb =
      dialect === 'mysql' && /MariaDB/.test((await database.dataSource.query('SELECT VERSION() AS v'))[0].v);
    const dataSource = await scratch.open({
      entities: [everything(dialect, ...(isMariaDb ? ['inet6'] : []))],
    });
    const suite = await readSuite({ dataSource, scenarios: [], modelFiles: [] });
    const { rows } = complete({
      tables: [...suite.model.schema.values()],
      rows: { everything: blank(120) },
      dialect,
    });
    const stored = await rolledBack(dataSource, async (runner) => {
      await writeState(runner, suite, { everything: rows });
      return runner.manager.find<Record<string, unknown>>('everything', { order: { id: 'ASC' } });
    });
    const exact = ({ name, letter, a_real, a_float, a_date }: Record<string, unknown>) => [
      name,
      letter,
      Number(a_real),
      Number(a_float),
      a_date,
    ];
    expect(stored.map(exact)).to.deep.equal(rows.map(exact));
    expect(stored.flatMap(Object.values)).to.not.include(null);
  });
});
