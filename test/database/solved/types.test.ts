import { expect } from 'chai';
import { And, Any, Between, EntitySchema, Equal, IsNull, LessThan, MoreThan, Not, Or } from 'typeorm';
import type { EntitySchemaColumnOptions } from 'typeorm';
import type { DialectName } from '../../../src/model/semantics';
import { eachPath, Nothing } from '../../read/scenarios/each-path';
import { describeDatabases } from '../../support/databases';
import { inZone } from '../support';

/** A column, a condition that leaves it one value, and that value as the repository gives it. */
type Sample = [column: EntitySchemaColumnOptions, condition: unknown, loaded: unknown];

const UUID = '0b9f5d0e-3c1a-4f6e-9a57-2f4f6f1c8d11';
const between = <Value>(low: Value, high: Value) => And(MoreThan(low), LessThan(high));
const at = (milliseconds: number) => new Date(Date.UTC(2024, 1, 29, 23, 59, 59, milliseconds));

const COMMON: Record<string, Sample> = {
  day: [{ type: 'date' }, between('2024-02-28', '2024-03-01'), '2024-02-29'],
  flag: [{ type: Boolean }, Not(true), false],
  word: [{ type: 'simple-enum', enum: ['a', 'b', 'c'] }, Not(Or(Equal('a'), Equal('c'))), 'b'],
  ratio: [{ type: 'double precision' }, Between(0.1, 0.1), 0.1],
  token: [{ type: String, generated: 'uuid' }, UUID, UUID],
};

const OWN: Record<DialectName, Record<string, Sample>> = {
  sqlite: {
    big: [{ type: 'bigint' }, between(2 ** 52, 2 ** 52 + 2), 2 ** 52 + 1],
    exact: [{ type: 'decimal', precision: 12, scale: 2 }, between(0.29, 0.31), 0.3],
    local: [{ type: 'datetime' }, between(at(998), at(1000)), at(999)],
  },
  postgres: {
    token: [{ type: 'uuid' }, Any([UUID]), UUID],
    big: [{ type: 'bigint' }, MoreThan('9223372036854775806'), '9223372036854775807'],
    exact: [
      { type: 'numeric', precision: 22, scale: 2 },
      MoreThan('99999999999999999999.98'),
      '99999999999999999999.99',
    ],
    single: [{ type: 'real' }, between(0.09, 0.11), 0.1],
    native: [{ type: 'enum', enum: ['a', 'b'] }, Not('a'), 'b'],
    local: [{ type: 'timestamp', precision: 0 }, between(at(1), at(1999)), at(1000)],
    zoned: [{ type: 'timestamptz' }, between(at(998), at(1000)), at(999)],
  },
  mysql: {
    big: [{ type: 'bigint', unsigned: true }, MoreThan('18446744073709551614'), '18446744073709551615'],
    tiny: [{ type: 'tinyint', unsigned: true }, LessThan(1), 0],
    exact: [{ type: 'decimal', precision: 12, scale: 2 }, between('0.29', '0.31'), '0.30'],
    single: [{ type: 'float' }, between(0.495, 0.505), 0.5],
    native: [{ type: 'enum', enum: ['a', 'b'] }, Not('a'), 'b'],
    local: [{ type: 'datetime' }, between(at(1), at(1999)), at(1000)],
    zoned: [{ type: 'timestamp', precision: 3, nullable: true }, between(at(998), at(1000)), at(999)],
  },
};

function pick<Part>(dialect: DialectName, part: (sample: Sample) => Part) {
  const samples = Object.entries({ ...COMMON, ...OWN[dialect] });
  return Object.fromEntries(samples.map(([name, sample]) => [name, part(sample)]));
}

const entityOf = (dialect: DialectName) =>
  new EntitySchema<Record<string, unknown>>({
    name: 'sample',
    columns: {
      id: { type: 'int', primary: true },
      document: { type: 'simple-json', nullable: true },
      ...pick(dialect, ([column]) => column),
    },
  });

describeDatabases(
  'solved values of an entity schema',
  { entities: (dialect) => [entityOf(dialect)] },
  (database) => {
    inZone('Pacific/Marquesas');

    it("are exact at their column's precision", () => {
      const where = { document: Not(IsNull()), ...pick(database.dialect, ([, condition]) => condition) };
      return eachPath(
        database,
        Nothing,
        ({ db }) => db.one<object>('sample', where),
        async ({ manager }) => {
          const [row] = await manager.find('sample');
          expect(row).to.deep.include(pick(database.dialect, ([, , loaded]) => loaded));
          expect(row).to.have.property('document').that.is.an('object');
        },
      );
    });
  },
);
