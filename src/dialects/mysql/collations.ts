import type { QueryRunner } from 'typeorm';
import type { Listing } from '../catalog';

export async function readCollations(runner: QueryRunner): Promise<Listing['collationOf']> {
  const [{ standard }] = (await runner.query('SELECT @@collation_database AS standard')) as [
    { standard: string },
  ];
  return (name = standard) => {
    if (name.endsWith('_ci')) return 'caseless';
    return name.endsWith('_cs') ? 'locale' : 'binary';
  };
}
