import type { QueryRunner } from 'typeorm';
import type { Listing } from '../catalog';

const SETTINGS = `
  SELECT (SELECT coalesce(json_agg(collname), '[]') FROM pg_collation WHERE NOT collisdeterministic) AS caseless,
    CASE to_jsonb(d) ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'C' ELSE datcollate::text END AS collation
  FROM pg_database d WHERE datname = current_database()`;

export async function readCollations(runner: QueryRunner): Promise<Listing['collationOf']> {
  const [settings] = (await runner.query(SETTINGS)) as [{ collation: string; caseless: string[] }];
  return (name = settings.collation) => {
    if (settings.caseless.includes(name)) return 'caseless';
    return /^(C|POSIX|ucs_basic|pg_c_utf8)(\.|$)/.test(name) ? 'binary' : 'locale';
  };
}
