subdir('cli')
subdir('check')
subdir('cases')
subdir('vgpu')
