/* count-records LOGS...: prints the number of records, and names what could not be read. */
#include <arclog/arclog.h>
#include <stdio.h>

int main(int count, char** words) {
  const arclog_request request = {.paths = (const char* const*)words + 1,
                                  .path_count = (size_t)count - 1};
  arclog_reader* reader = NULL;
  arclog_result result;
  unsigned long records = 0;
  int problems = 0;
  arclog_status status = arclog_open(&request, &reader);
  while (status < ARCLOG_FORK && (status = arclog_get(reader, &result)) != ARCLOG_END) {
    if (status == ARCLOG_OK || status == ARCLOG_CUT) {
      ++records;
    } else if (status < ARCLOG_FORK) {
      fprintf(stderr, "%s\n", arclog_message(reader));
      problems = 1;
    }
  }
  if (status == ARCLOG_END) {
    printf("%lu\n", records);
  } else {
    fprintf(stderr, "%s\n", arclog_message(reader));
  }
  arclog_close(reader);
  return problems || status != ARCLOG_END;
}
