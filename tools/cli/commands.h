#pragma once

#include "tools/cli/command.h"

namespace arclog::cli {

Command compress_command();
Command decompress_command();
Command verify_command();
Command cat_command();
Command info_command();
Command bsds_import_command();
Command bsds_print_command();
Command bsds_list_command();
Command bsds_diff_command();
Command bsds_locate_command();
Command bsds_apply_command();
Command bsds_add_archive_command();
Command bsds_rename_command();
Command bsds_reconcile_command();
Command dr_prep_command();
Command unwrap_command();
Command print_command();
Command convert_command();
Command doctor_command();
Command mount_command();

Command changes_command();
Command audit_command();
Command sql_redo_command();
Command sql_undo_command();
Command standards_command();
Command layout_command();
Command dict_add_command();
Command dict_list_command();
Command dict_expand_command();
Command dict_harvest_command();
Command capture_command();
Command capture_apply_command();
Command capture_status_command();
Command capture_retire_command();

Command init_command();
Command offload_command();
Command restore_command();
Command db2uext2_command();
Command repair_command();
Command expire_command();
Command hold_add_command();
Command hold_list_command();
Command hold_release_command();
Command space_command();

Command ship_command();
Command ship_status_command();
Command remote_add_command();
Command remote_list_command();
Command remote_activate_command();
Command remote_deactivate_command();
Command remote_remove_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {compress_command(),
          decompress_command(),
          verify_command(),
          cat_command(),
          info_command(),
          unwrap_command(),
          print_command(),
          convert_command(),
          doctor_command(),
          mount_command(),
          changes_command(),
          audit_command(),
          sql_redo_command(),
          sql_undo_command(),
          standards_command(),
          layout_command(),
          dict_add_command(),
          dict_list_command(),
          dict_expand_command(),
          dict_harvest_command(),
          capture_command(),
          capture_apply_command(),
          capture_status_command(),
          capture_retire_command(),
          init_command(),
          offload_command(),
          restore_command(),
          db2uext2_command(),
          repair_command(),
          expire_command(),
          hold_add_command(),
          hold_list_command(),
          hold_release_command(),
          space_command(),
          ship_command(),
          ship_status_command(),
          remote_add_command(),
          remote_list_command(),
          remote_activate_command(),
          remote_deactivate_command(),
          remote_remove_command(),
          bsds_import_command(),
          bsds_print_command(),
          bsds_list_command(),
          bsds_diff_command(),
          bsds_locate_command(),
          bsds_apply_command(),
          bsds_add_archive_command(),
          bsds_rename_command(),
          bsds_reconcile_command(),
          dr_prep_command()};
}

}  // namespace arclog::cli
