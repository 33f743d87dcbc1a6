import type { QueryRunner } from 'typeorm';
import type { Collation } from '../../model/collation';
import type { Listing } from '../catalog';

// The column that holds an ICU locale was renamed in versions 15 and 17.
const SETTINGS = `
  SELECT (
      SELECT coalesce(json_object_agg(collname, concat(
        coalesce(j ->> 'colllocale', j ->> 'colliculocale', j ->> 'collcollate'), ' ' || (j ->> 'collicurules'))), '{}')
      FROM pg_collation c, to_jsonb(c) j WHERE NOT collisdeterministic
    ) AS nondeterministic,
    CASE to_jsonb(d) ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'C' ELSE datcollate::text END AS collation
  FROM pg_database d WHERE datname = current_database()`;

interface Settings {
  /** The database's own. */
  readonly collation: string;
  /** Each one's ICU locale by its name, followed by its rules if it has any. */
  readonly nondeterministic: Readonly<Record<string, string>>;
}

/** A locale that sets nothing but a strength at which letter case is ignored. */
const CASELESS_LOCALE =
  /^([a-z]*)(?:[-_][a-z]{2})?(?:-u-ks-|@colstrength=)(level1|primary|level2|secondary)$/;
/** Languages that leave ICU's root collation as it is. */
const UNTAILORED = /^(|und|root|en|de|fr|it|nl|pt)$/;

function icuCollation(locale: string): Collation {
  const [, language, strength] = CASELESS_LOCALE.exec(locale.toLowerCase()) ?? [];
  if (language === undefined) return 'unknown';
  if (!UNTAILORED.test(language)) return 'tailored_ascii_ci';
  return strength === 'level1' || strength === 'primary' ? 'ai_ci' : 'as_ci';
}

export async function readCollations(runner: QueryRunner): Promise<Listing['collationOf']> {
  const [settings] = (await runner.query(SETTINGS)) as [Settings];
  const locales = new Map(Object.entries(settings.nondeterministic));
  return (name = settings.collation) => {
    const locale = locales.get(name);
    if (locale !== undefined) return icuCollation(locale);
    return /^(C|POSIX|ucs_basic|pg_c_utf8|pg_unicode_fast)(\.|$)/.test(name) ? 'binary' : 'locale';
  };
}
