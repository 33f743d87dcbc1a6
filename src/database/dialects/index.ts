import type { DataSource, QueryRunner } from 'typeorm';
import { dialectOf } from '../inspect';
import { mysql } from './mysql';
import { postgres } from './postgres';
import { sqlite } from './sqlite';
import type { Syntax } from './syntax';

const SYNTAXES = { mysql, postgres, sqlite };

export function syntaxOf(source: DataSource | QueryRunner): Syntax {
  return SYNTAXES[dialectOf('options' in source ? source : source.connection)];
}
