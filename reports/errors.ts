/** The user named a folder or file that cannot be used. */
export class ReportUsageError extends Error {
  override name = 'ReportUsageError';
}
