<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-fairdesk">
    <comment>FairDesk project</comment>
    <comment xml:lang="fr">Projet FairDesk</comment>
    <icon name="fairdesk"/>
    <glob pattern="*.fairdesk"/>
  </mime-type>
</mime-info>
