# The new file, on the machine that runs Ansible.
queuewright_src: capacity-scheduler.xml
# The file that the scheduler reads.
queuewright_dest: /etc/hadoop/conf/capacity-scheduler.xml
# The program on the host.
queuewright_binary: queuewright
# A user in yarn.admin.acl.
queuewright_rm_user: yarn
# What the history says of the change.
queuewright_author: "{{ lookup('ansible.builtin.env', 'USER') or 'ansible' }}"
queuewright_message: Deployed by Ansible
# A change that needs one of these confirmations is not applied.
queuewright_fail_on: [open-to-everyone, close-last-way-in]
# Whether queues that the file removes are stopped first. The task then waits for their applications.
queuewright_drain: false
# More flags, such as [--hadoop, "3.3"] for both, or [--data-dir, /var/lib/queuewright] for the apply.
queuewright_plan_flags: []
queuewright_apply_flags: []
