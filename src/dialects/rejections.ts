/** What a driver's error holds. Each driver fills only some of these. */
export interface DriverError {
  readonly message: string;
  readonly code?: string;
  readonly errno?: number;
  readonly sqlState?: string;
  readonly detail?: string;
  readonly where?: string;
  readonly schema?: string;
  readonly table?: string;
  readonly column?: string;
  readonly constraint?: string;
}

/** Why the database refused a row's values. */
export interface Violation {
  /** `value` is for a value that its column, or a function that a rule calls, cannot take. */
  readonly kind:
    | 'check'
    | 'unique'
    | 'exclusion'
    | 'partition'
    | 'foreignKey'
    | 'notNull'
    | 'trigger'
    | 'value';
  /** The name of the constraint, the index or the trigger's function. For a check with no name, its SQL. */
  readonly rule?: string;
  /** Without its schema. It may be a partition, or a table that a trigger writes to. */
  readonly table?: string;
  readonly columns?: readonly string[];
}

/** How a database reports a row that breaks a rule. */
export interface Rejections {
  /** Undefined if other values would not help, as with a missing privilege or a lost connection. */
  readonly violationOf: (error: DriverError) => Violation | undefined;
  /** A statement that has these deferred constraints checked after each statement; with no names, all of them. */
  readonly makeImmediate?: (constraints: readonly string[]) => string;
}
