# RADV's per-application workarounds, which the driver reads from the folder beside it.
foreach file : mesa.get_variable('files_drirc')
  configure_file(input: file, output: '@PLAINNAME@', copy: true, install_dir: private_dir / 'drirc.d')
endforeach
