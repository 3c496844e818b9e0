- name: Make a scratch directory
  ansible.builtin.tempfile:
    state: directory
    prefix: queuewright-
  register: queuewright_scratch
  check_mode: false
  changed_when: false

- name: Plan and apply
  vars:
    queuewright_old: "{{ queuewright_scratch.path }}/old-{{ queuewright_dest | basename }}"
    queuewright_new: "{{ queuewright_scratch.path }}/new-{{ queuewright_dest | basename }}"
    queuewright_drain_flag: "{{ ['--drain'] if queuewright_drain | bool else [] }}"
  block:
    - name: Prepare the plan, in check mode too
      check_mode: false
      diff: false
      block:
        - name: Link the site files and includes, which the plan reads beside the file
          ansible.builtin.command:
            argv: [find, "{{ queuewright_dest | dirname }}/", -mindepth, "1", -maxdepth, "1",
                   -exec, ln, -s, "{}", "{{ queuewright_scratch.path }}", ";"]
          changed_when: false

        - name: Keep the old file, so that the apply refuses if it changes after the plan
          ansible.builtin.command:
            argv: [cp, "{{ queuewright_dest }}", "{{ queuewright_old }}"]
          changed_when: false

        - name: Upload the new file
          ansible.builtin.copy:
            src: "{{ queuewright_src }}"
            dest: "{{ queuewright_new }}"
            mode: "0600"
          register: queuewright_upload
          changed_when: false

        - name: Read the old file's checksum
          ansible.builtin.stat:
            path: "{{ queuewright_old }}"
          register: queuewright_before

    - name: Plan
      ansible.builtin.command:
        argv: >-
          {{ [queuewright_binary, 'plan', queuewright_old, queuewright_new]
             + queuewright_fail_on | map('regex_replace', '^', '--fail-on=') | list
             + queuewright_drain_flag + queuewright_plan_flags }}
        expand_argument_vars: false
      register: queuewright_plan
      check_mode: false
      changed_when: ansible_check_mode and queuewright_upload.checksum != queuewright_before.stat.checksum

    - name: Show the plan
      ansible.builtin.debug:
        var: queuewright_plan.stdout_lines

    # Also if the file is the same: the scheduler may not have loaded it yet.
    - name: Apply
      ansible.builtin.command:
        argv: >-
          {{ [queuewright_binary, 'apply', queuewright_new, '--to', queuewright_dest, '--base', queuewright_old,
              '--yes', '--format=json', '--rm-user=' ~ queuewright_rm_user, '--author=' ~ queuewright_author,
              '--message=' ~ queuewright_message]
             + queuewright_drain_flag + queuewright_apply_flags }}
        expand_argument_vars: false
      register: queuewright_apply
      when: not ansible_check_mode
      changed_when: queuewright_apply.rc == 0 and (queuewright_apply.stdout | from_json).outcome != 'unchanged'

  always:
    - name: Remove the scratch directory
      ansible.builtin.file:
        path: "{{ queuewright_scratch.path }}"
        state: absent
      check_mode: false
      diff: false
      changed_when: false
