"""The statistics of an examination: were applicants who are alike treated alike?"""
